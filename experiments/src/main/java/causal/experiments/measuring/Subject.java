package causal.experiments.measuring;

import causal.core.Experiment;
import causal.core.Tally;
import causal.experiments.scheduling.Trial;
import java.util.Optional;
import java.util.function.Predicate;

/** The program on this host, as far as experiments go. */
public interface Subject {
    /** Open from its making until it is closed. */
    interface Window {
        long startedNanos();

        /** Call it now and then while it is open. Returns the longest time that the next call may wait. */
        long watch(long now);

        void close();

        long wallNanos();

        /** Empty if the readings make no sense. */
        Optional<Experiment> result(Trial trial);
    }

    long startNanos();

    /** Keeps the plan in force; false if it had lapsed. */
    boolean beat(long now);

    /** Puts a plan into force, with nothing owed. */
    void start(Trial trial);

    void stop();

    Window open();

    /** Everything that was sampled and counted since the last call. */
    Tally tally();

    /** To all points, up to the last tally. None count while a runtime warms up, so no experiment starts. */
    long visits();

    /** At this moment, to the points whose names pass the test. */
    long visitsAt(Predicate<String> isWanted);

    boolean isAutomatic(String point);

    long samplesInScope();

    /** The period of the quota that stops it again and again, or 0. */
    long throttlingPeriodNanos(long now);

    /** Whether it or the launcher is stopped, as by Ctrl-Z. */
    boolean isStopped();
}
