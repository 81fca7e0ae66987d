package causal.experiments.measuring;

import causal.core.Experiment;
import causal.core.Profile;
import causal.core.RunInfo;
import causal.core.Tally;
import causal.experiments.scheduling.Scheduler;
import causal.experiments.scheduling.Trial;
import java.util.Optional;

/** Where a run's results go, and what is known from earlier runs. */
public interface Logbook {
    /** Begins the run's record, if that has not happened yet. */
    RunInfo run();

    /** Those of the code that has run so far. A late plug-in may change them. */
    Profile earlierRuns();

    /** Whether the record has grown so fast that it takes no measurements at this age of the run. */
    default boolean isResting(long ageNanos) {
        return false;
    }

    void announce(Trial trial);

    void add(Experiment experiment);

    void add(Tally tally);

    void showProgress(int experiments, Optional<Scheduler.Leader> leader);
}
