package causal.experiments.measuring;

import causal.analysis.estimation.Prediction;
import causal.core.Experiment;
import causal.core.Instrument;
import causal.experiments.scheduling.Trial;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the program's loss of speed within a percentage. Time earns an allowance, and each window is charged for the time
 * that it held threads up. A pair of windows starts only when nothing is owed, and no window starts that could leave more
 * owed than a few seconds earn.
 */
public final class CostLimit {
    /** What sampling with perf events costs, with or without an experiment. Timers cost a third of that. */
    private static final double SAMPLING_PERCENT = 2;
    /** Pauses have side effects, such as cold caches and clients that fall asleep. */
    private static final double SIDE_EFFECTS = 1.2;
    /** As much as this time earns may be owed. */
    private static final double HORIZON_NANOS = 3e9;

    private static final int STEP_PERCENT = 25;

    private double percent;
    private double allowanceNanos;
    private double mostNeededNanos;
    private long countedNanos;
    private boolean hasBegun;
    private @Nullable Trial uncharged;
    private long startedNanos;

    /** 100 is no limit. */
    CostLimit(double percent) {
        this.percent = percent;
    }

    /** Whether the limit leaves room for perf events beside the experiments. */
    public static boolean affordsPerf(double percent) {
        return percent >= SAMPLING_PERCENT + 1;
    }

    void tighten(double otherPercent) {
        percent = Math.min(percent, otherPercent);
    }

    boolean allowsPair(long now) {
        bringUpTo(now);
        return allowanceNanos >= 0;
    }

    /** If it may start now, it is charged from now on. */
    boolean admits(Trial trial, long now) {
        if (!isLimited()) return true;
        double mostNanos = SIDE_EFFECTS * mostLostIn(trial.leadInNanos() + trial.lengthNanos(), trial.instrument());
        double neededNanos = mostNanos - rate() * HORIZON_NANOS;
        mostNeededNanos = Math.max(mostNeededNanos, neededNanos);
        bringUpTo(now);
        if (mostNanos > 0 && allowanceNanos < neededNanos) return false;
        uncharged = trial;
        startedNanos = now;
        return true;
    }

    /**
     * A long window gets a gentler instrument, and so do the others of its pair, which are as long. None goes below the
     * speedup that the report gives: a smaller one would cost more in all for the same answer, and could miss a knee.
     */
    Trial sized(Trial trial) {
        if (!isLimited()) return trial;
        double fitting = 100 * rate() * HORIZON_NANOS / SIDE_EFFECTS / Math.max(1, trial.lengthNanos());
        int most = (int) Math.max(Prediction.REPORTED_SPEEDUP, Math.min(100, fitting - fitting % STEP_PERCENT));
        Instrument wanted = trial.instrument();
        return trial.with(new Instrument(
                Math.min(most, wanted.speedupPercent()),
                Math.min(most, wanted.slowdownPercent()),
                wanted.dilationPercent()));
    }

    /** Takes the result of the trial that was admitted last. Its lead-in is taken to have cost as much as its window. */
    void charge(Experiment window, long endNanos) {
        if (uncharged == null) return;
        uncharged = null;
        double owedNanos = window.pauseNanos()
                + window.selectedNanos() * window.instrument().slowdownPercent() / 100.0
                + window.health().overshootNanos();
        // A thread that is blocked anyway does not pause, and the threads of a pool pause at the same time.
        double lostNanos = Math.min(
                Math.min(owedNanos, window.health().pausedNanos()),
                mostLostIn(window.wallNanos(), window.instrument()));
        allowanceNanos -= SIDE_EFFECTS * lostNanos * (endNanos - startedNanos) / Math.max(1, window.wallNanos());
    }

    private static double mostLostIn(long nanos, Instrument instrument) {
        int percent = Math.max(instrument.speedupPercent(), instrument.slowdownPercent());
        return nanos * Math.min(100, percent + instrument.dilationPercent()) / 100.0;
    }

    private void bringUpTo(long now) {
        // A trial that was dropped has left no figures.
        if (uncharged != null) allowanceNanos -= SIDE_EFFECTS * mostLostIn(now - startedNanos, uncharged.instrument());
        uncharged = null;
        if (hasBegun) allowanceNanos += rate() * (now - countedNanos);
        // Nothing more is saved up, or a service would pay at its busiest for the time that it idled.
        allowanceNanos = Math.min(allowanceNanos, mostNeededNanos);
        hasBegun = true;
        countedNanos = now;
    }

    private boolean isLimited() {
        return percent < 100;
    }

    private double rate() {
        return Math.max(percent - SAMPLING_PERCENT, percent / 3) / 100;
    }
}
