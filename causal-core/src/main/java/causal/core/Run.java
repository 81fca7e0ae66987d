package causal.core;

import java.util.List;

/**
 * One execution of the program, with each list in order of time.
 *
 * @param notes what the user should know about this run, each a whole sentence or two
 */
public record Run(
        RunInfo info, List<Experiment> experiments, List<Tally> tallies, List<Reading> readings, List<String> notes) {
    public Run {
        experiments = List.copyOf(experiments);
        tallies = List.copyOf(tallies);
        readings = List.copyOf(readings);
        notes = List.copyOf(notes);
    }

    /** Whether it reached no progress point. */
    public boolean isUnmarked() {
        return !info.endToEnd()
                && tallies.stream().allMatch(tally -> tally.visits().isEmpty())
                && experiments.stream().allMatch(Experiment::countsWork);
    }
}
