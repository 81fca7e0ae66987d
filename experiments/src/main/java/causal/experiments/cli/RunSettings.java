package causal.experiments.cli;

import causal.core.Location;
import causal.core.format.OutputFiles;
import causal.experiments.code.elf.ScopeRules;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Everything that the user chose for one execution of the program.
 *
 * @param command as it was given
 * @param environment variables to set for the program
 * @param unset variables to take out of the program's environment
 * @param enabled false to run the program without profiling it
 * @param durationSeconds 0 for no limit
 * @param speedups in percent, a repeat adding weight; empty for the scheduler's choice; exactly one when end to end
 * @param seed for the scheduler's random choices; already drawn at random when the user gave none
 * @param cozOutput under {@code coz run}, the profile that the run is appended to as well
 * @param programName the base name of the program, which under {@code -l} is not the command's first word
 * @param pid of the running process to attach to, or 0
 * @param join the name under which commands are profiled together, or empty
 * @param maxSlowdownPercent 100 for no limit
 */
public record RunSettings(
        List<String> command,
        Map<String, String> environment,
        Set<String> unset,
        boolean enabled,
        Location.Kind mode,
        Backend backend,
        OutputFiles output,
        boolean reset,
        boolean recordsCommand,
        boolean endToEnd,
        double waitSeconds,
        double durationSeconds,
        List<Integer> speedups,
        ScopeRules scope,
        boolean untilConfident,
        long seed,
        List<String> progress,
        List<String> latency,
        Set<Automatic> automatic,
        Optional<Path> cozOutput,
        boolean cozJsonLines,
        String programName,
        int pid,
        String join,
        double maxSlowdownPercent) {

    /** The name of the one progress point of an end-to-end run. */
    public String endToEndPoint() {
        return cozOutput.isPresent() ? "end-to-end" : programName;
    }
}
