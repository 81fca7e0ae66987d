package causal.core;

import java.util.List;
import java.util.Set;

/**
 * How one execution of the program was profiled. Text that is unknown is empty.
 *
 * @param id unique, so that launchers can share a journal
 * @param command as it may be shown; see {@link Arguments}
 * @param build of the code that was loaded at first; runs of different builds are never pooled silently
 * @param scope the scope flags in a canonical form; a location covers other time under another scope
 * @param mode the kind of location that the user asked for
 * @param sampler {@code perf} or {@code timer}
 * @param endToEnd the run is one experiment, with one visit
 * @param hosts how many a parallel job ran on
 * @param arguments their fingerprint
 * @param binaries those that had run by the end; see {@link Builds}
 */
public record RunInfo(
        String id,
        long startEpochNanos,
        List<String> command,
        String build,
        String scope,
        Location.Kind mode,
        String sampler,
        long samplingPeriodNanos,
        int processors,
        boolean endToEnd,
        int hosts,
        String arguments,
        Set<Binary> binaries) {
    public RunInfo {
        command = List.copyOf(command);
        binaries = Set.copyOf(binaries);
    }

    /** A run whose arguments and binaries are unknown. */
    public RunInfo(
            String id,
            long startEpochNanos,
            List<String> command,
            String build,
            String scope,
            Location.Kind mode,
            String sampler,
            long samplingPeriodNanos,
            int processors,
            boolean endToEnd,
            int hosts) {
        this(
                id,
                startEpochNanos,
                command,
                build,
                scope,
                mode,
                sampler,
                samplingPeriodNanos,
                processors,
                endToEnd,
                hosts,
                "",
                Set.of());
    }

    public RunInfo with(Joined all) {
        return new RunInfo(
                id,
                startEpochNanos,
                all.command(),
                all.build(),
                scope,
                mode,
                sampler,
                samplingPeriodNanos,
                processors,
                endToEnd,
                hosts,
                all.arguments(),
                binaries);
    }

    public RunInfo withBinaries(Set<Binary> ran) {
        return new RunInfo(
                id,
                startEpochNanos,
                command,
                build,
                scope,
                mode,
                sampler,
                samplingPeriodNanos,
                processors,
                endToEnd,
                hosts,
                arguments,
                ran);
    }
}
