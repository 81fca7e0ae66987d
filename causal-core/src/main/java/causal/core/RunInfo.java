package causal.core;

import java.util.List;

/**
 * How one execution of the program was profiled. Text that is unknown is empty.
 *
 * @param id unique, so that launchers can share a journal
 * @param build equal for runs of the same code; runs of different builds are never pooled silently
 * @param scope the scope flags in a canonical form; a location covers other time under another scope
 * @param mode the kind of location that the user asked for
 * @param sampler {@code perf} or {@code timer}
 * @param endToEnd the run is one experiment, with one visit
 * @param hosts how many a parallel job ran on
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
        int hosts) {
    public RunInfo {
        command = List.copyOf(command);
    }
}
