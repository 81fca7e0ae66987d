package causal.experiments.measuring;

import causal.core.Experiment;
import causal.experiments.scheduling.Trial;
import java.util.Optional;

/** The parts of the program that other drivers serve. They may come and go, and each must follow a plan before it counts. */
public interface Members {
    /** How far they have come with the last order. */
    enum Agreement {
        REACHED,
        AWAITED,
        FAILED
    }

    /** Whether this driver has the whole program. */
    boolean areAbsent();

    boolean areReady(long now);

    boolean haveLeft();

    /** The next window to measure for a trial: one that prepares for it, or the trial in the form that they can follow. */
    Optional<Trial> nextFor(Trial wanted, long now);

    /** Takes that window, and gives the trial's result if it was the last. */
    Optional<Experiment> take(Experiment window);

    void order(Trial trial, long now);

    Agreement agreement(long now);

    /** Lets them run at full speed. */
    void rest();

    /** Takes in what they have sent. */
    void listen();
}
