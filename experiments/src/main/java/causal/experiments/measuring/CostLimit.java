package causal.experiments.measuring;

import causal.core.Experiment;
import causal.core.Instrument;
import causal.experiments.scheduling.Trial;

/**
 * Keeps the program's loss of speed within a percentage. Time earns an allowance, and each experiment is charged for the
 * time that it held threads up. The next pair of windows waits until that has been earned back.
 */
final class CostLimit {
    /** What sampling costs, with or without an experiment. */
    private static final double SAMPLING_PERCENT = 2;
    /** Pauses have side effects, such as cold caches and clients that fall asleep. */
    private static final double SIDE_EFFECTS = 1.2;
    /** No window may cost more than this much time earns, and no more than that is saved up. */
    private static final double HORIZON_NANOS = 3e9;

    private static final int GENTLEST_PERCENT = 10;

    private final boolean isLimited;
    private final double rate;
    private double allowanceNanos;
    private long countedNanos;
    private boolean hasBegun;

    CostLimit(double percent) {
        isLimited = percent < 100;
        rate = Math.max(percent - SAMPLING_PERCENT, percent / 4) / 100;
    }

    boolean allowsPair(long now) {
        earnUntil(now);
        return !isLimited || allowanceNanos >= 0;
    }

    /** A long window gets a gentler instrument. */
    Trial sized(Trial trial) {
        if (!isLimited) return trial;
        double fitting = 100 * rate * HORIZON_NANOS / (trial.leadInNanos() + trial.lengthNanos());
        int most = (int) Math.max(GENTLEST_PERCENT, Math.min(100, fitting - fitting % GENTLEST_PERCENT));
        Instrument wanted = trial.instrument();
        return trial.with(new Instrument(
                Math.min(most, wanted.speedupPercent()),
                Math.min(most, wanted.slowdownPercent()),
                wanted.dilationPercent()));
    }

    /** The plan was in force for {@code elapsedNanos}, of which the window is a part. */
    void charge(Experiment window, long elapsedNanos) {
        double owedNanos = window.pauseNanos()
                + window.selectedNanos() * window.instrument().slowdownPercent() / 100.0;
        // Several threads pause at once, and one that is blocked anyway does not pause at all.
        double lostNanos = Math.min(Math.min(window.health().pausedNanos(), owedNanos), window.wallNanos());
        allowanceNanos -= SIDE_EFFECTS * lostNanos * elapsedNanos / Math.max(1, window.wallNanos());
    }

    private void earnUntil(long now) {
        if (hasBegun) allowanceNanos = Math.min(allowanceNanos + rate * (now - countedNanos), rate * HORIZON_NANOS);
        hasBegun = true;
        countedNanos = now;
    }
}
