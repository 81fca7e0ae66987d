package causal.experiments.measuring;

import causal.analysis.estimation.Prediction;
import causal.core.Experiment;
import causal.core.Instrument;
import causal.core.Stack;
import causal.core.Tally;
import causal.experiments.scheduling.Trial;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the program's loss of speed within a percentage. Time earns an allowance, which pays for sampling and for the time
 * that windows hold threads up. What is owed after a pair of windows is earned back by a rest, in which sampling goes on only
 * if it is cheap. No window starts that could leave more owed than a few seconds earn.
 */
public final class CostLimit {
    /** The signals of perf events go on during a rest. Those of timers cost less. */
    private static final double RESTING_PERCENT = 2;
    /** Following the calls of Redis, which spends two thirds of its time in them, costs it 6 %. */
    private static final double SHARE_OF_CALLS = 0.1;
    /** What the driver takes of one processor while it experiments. A program that fills two loses as much. */
    private static final double DRIVER_SHARE = 0.06;
    /** What it takes while it only reads the samples. */
    private static final double READING_SHARE = 0.01;
    /** Pauses have side effects, such as cold caches and clients that fall asleep. */
    private static final double SIDE_EFFECTS = 1.2;
    /** As much as this time earns may be owed. */
    private static final double HORIZON_NANOS = 3e9;

    private static final double RECENT_NANOS = 5e8;
    private static final long SHORTEST_REST_NANOS = 100_000_000;
    private static final int STEP_PERCENT = 25;

    private double percent;
    private double allowanceNanos;
    private double mostNeededNanos;
    private long countedNanos;
    private boolean hasBegun;
    private @Nullable Trial uncharged;
    private long startedNanos;
    private long experimentedNanos;
    private double samplingShare;

    /** 100 is no limit. */
    CostLimit(double percent) {
        this.percent = percent;
    }

    /** Whether the limit leaves room for perf events beside the experiments. */
    public static boolean affordsPerf(double percent) {
        return percent >= RESTING_PERCENT + 1;
    }

    void tighten(double otherPercent) {
        percent = Math.min(percent, otherPercent);
    }

    /** Samples give every line its figure, so they may have up to half of what a rest earns. */
    boolean affordsSamplingInRests() {
        return samplingShare < rate() / 2;
    }

    /** In nanoseconds; 0 for none. */
    long restBeforePair(long now) {
        return restUntil(0, now);
    }

    long restBefore(Trial trial, long now) {
        double mostNanos = SIDE_EFFECTS * mostLostIn(trial.leadInNanos() + trial.lengthNanos(), trial.instrument());
        return mostNanos == 0 ? 0 : restUntil(mostNanos - rate() * HORIZON_NANOS, now);
    }

    private long restUntil(double neededNanos, long now) {
        if (!isLimited()) return 0;
        mostNeededNanos = Math.max(mostNeededNanos, neededNanos);
        // A trial that was dropped has left no figures.
        if (uncharged != null) allowanceNanos -= SIDE_EFFECTS * mostLostIn(now - startedNanos, uncharged.instrument());
        uncharged = null;
        if (hasBegun) allowanceNanos += rate() * (now - countedNanos);
        // Nothing more is saved up, or a service would pay at its busiest for the time that it idled.
        allowanceNanos = Math.min(allowanceNanos, mostNeededNanos);
        hasBegun = true;
        countedNanos = now;
        long restNanos = (long) ((neededNanos - allowanceNanos) / rate());
        return restNanos < SHORTEST_REST_NANOS ? 0 : restNanos;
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

    void start(Trial trial, long now) {
        uncharged = isLimited() ? trial : null;
        startedNanos = now;
    }

    /** Takes the result of the trial that was started last. Its lead-in is taken to have cost as much as its window. */
    void charge(Experiment window, long endNanos) {
        if (uncharged == null) return;
        uncharged = null;
        experimentedNanos += endNanos - startedNanos;
        double owedNanos = window.pauseNanos()
                + window.selectedNanos() * window.instrument().slowdownPercent() / 100.0
                + window.health().overshootNanos();
        // A thread that is blocked anyway does not pause, and the threads of a pool pause at the same time.
        double lostNanos = Math.min(
                Math.min(owedNanos, (double) window.health().pausedNanos()),
                mostLostIn(window.wallNanos(), window.instrument()));
        allowanceNanos -= SIDE_EFFECTS * lostNanos * (endNanos - startedNanos) / Math.max(1, window.wallNanos());
    }

    void charge(Tally tally, int processors) {
        if (!hasBegun) return;
        double runningNanos = 0;
        double inCallsNanos = 0;
        for (Tally.Samples samples : tally.samples()) {
            if (samples.stack().isRunning()) runningNanos += samples.nanos();
            if (samples.stack().setting().kernel() == Stack.Kernel.SYSTEM_CALL) inCallsNanos += samples.nanos();
        }
        double callsShare =
                SHARE_OF_CALLS * inCallsNanos / Math.max(1, Math.max(runningNanos, (double) tally.wallNanos()));
        double ownProcessorShare = Math.min(1, 2.0 / processors);
        double share = callsShare + READING_SHARE * ownProcessorShare;
        samplingShare += (share - samplingShare) * Math.min(1, tally.wallNanos() / RECENT_NANOS);
        allowanceNanos -= tally.wallNanos() * share + experimentedNanos * DRIVER_SHARE * ownProcessorShare;
        experimentedNanos = 0;
    }

    private static double mostLostIn(long nanos, Instrument instrument) {
        int percent = Math.max(instrument.speedupPercent(), instrument.slowdownPercent());
        return nanos * Math.min(100, percent + instrument.dilationPercent()) / 100.0;
    }

    private boolean isLimited() {
        return percent < 100;
    }

    private double rate() {
        return Math.max(percent - RESTING_PERCENT, percent / 3) / 100;
    }
}
