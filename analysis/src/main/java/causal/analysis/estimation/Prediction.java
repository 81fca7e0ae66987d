package causal.analysis.estimation;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One location's fitted curve with its intervals, before the controls and the other locations have their say. */
public final class Prediction {
    public static final int REPORTED_SPEEDUP = 50;

    private static final int MIN_EXPERIMENTS = 3;
    private static final double MIN_FREEDOM = 2;
    /** Of the most that side effects may add to a gain, real servers got between nothing and a half. */
    private static final double USUAL_SIDE_EFFECTS = 0.25;

    /**
     * What besides noise bears on a figure.
     *
     * @param scaleError the relative error of the location's share of the run
     * @param ceiling the gain of removing the location if all its time were on the critical path; may be infinite
     * @param floorError the error at the reported speedup that no number of experiments removes
     * @param mostFactor how many times larger side effects may make a gain
     * @param latencyMiss by what share a self-test at the reported speedup lengthened the latency, if that is to be corrected
     * @param likelyMiss what an uncorrected gain in throughput probably lacks at the reported speedup
     */
    record Limits(
            double scaleError,
            double ceiling,
            double floorError,
            double mostFactor,
            double latencyMiss,
            double likelyMiss) {}

    public final Measurements measurements;
    private final Limits limits;
    private final @Nullable CurveFit fit;

    Prediction(Measurements measurements, Limits limits, boolean enough) {
        this.measurements = measurements;
        this.limits = limits;
        boolean fits = enough
                && measurements.experiments() >= MIN_EXPERIMENTS
                && measurements.scatter().freedom() >= MIN_FREEDOM
                && measurements.levels().stream().anyMatch(level -> level.exposureNanos > 0);
        fit = fits ? new CurveFit(measurements) : null;
    }

    public boolean isFitted() {
        return fit != null;
    }

    private CurveFit fit() {
        if (fit == null) throw new IllegalStateException("too few experiments for a curve");
        return fit;
    }

    public Estimate gain() {
        return at(REPORTED_SPEEDUP);
    }

    /**
     * Under an open load, a pause cannot spare a request the queue that a lighter load would. Waiting goes as 1 / (1 - u)
     * with the server's busy share u. So if some more work multiplies it by 1 + m, as much less takes off m / (1 + 2m).
     */
    private Estimate at(int speedupPercent) {
        Estimate paused = byPauses(speedupPercent);
        double miss = limits.latencyMiss() * speedupPercent / REPORTED_SPEEDUP;
        if (miss == 0) return paused;
        double spared = miss < 0 ? 100 * miss : (100 - paused.value()) * miss / (1 + 2 * miss);
        return new Estimate(
                paused.value() + spared,
                paused.low() + Math.min(0, spared),
                Math.min(100, paused.high() + Math.max(0, 2 * spared)));
    }

    private Estimate byPauses(int speedupPercent) {
        CurveFit.Value value = fit().at(speedupPercent);
        double error = error(value, speedupPercent);
        double margin = measurements.scatter().criticalValue() * error;
        double most = speedupPercent == 0 ? 0 : Math.min(1, limits.ceiling() * speedupPercent / 100);
        double gain = Math.min(value.gain(), most);
        double low = Math.min(value.gain() - margin, Math.min(gain, most * (1 - 2 * limits.scaleError())));
        // A truth near the ceiling cannot be overstated, so the whole 5 % goes to the other side (Feldman and Cousins).
        double high = value.gain() + measurements.scatter().oneSidedCriticalValue() * error;
        if (high < most - error) high = value.gain() + margin;
        double roof = Math.min(1, most * (1 + 2 * limits.scaleError()));
        double sideEffects = Math.max(0, gain) * (limits.mostFactor() - 1);
        double top = Math.min(1, Math.min(high, roof) + sideEffects);
        // A miss adds to a gain, and makes none.
        double missed = Math.min(limits.likelyMiss() * speedupPercent / REPORTED_SPEEDUP, Math.max(0, gain) / 2);
        double best = Math.min(1, gain + USUAL_SIDE_EFFECTS * sideEffects + missed);
        return new Estimate(100 * best, 100 * low, 100 * Math.max(top, Math.min(1, best + missed)));
    }

    private double error(CurveFit.Value value, int speedupPercent) {
        // The fit took the baseline's error as a shift. It is a factor, which counts for more where the gain is a loss.
        double beyondShift = value.gain() < 0 ? -value.gain() * measurements.baselineError() : 0;
        double scale = value.gain() * limits.scaleError();
        double floor = limits.floorError() * speedupPercent / REPORTED_SPEEDUP;
        return Math.sqrt(Math.pow(value.error() + beyondShift, 2) + scale * scale + floor * floor);
    }

    public List<Estimate> band() {
        return Curve.band(this::at);
    }

    /** The chance of a gain this clear where there is none. */
    public double chanceOfGain() {
        CurveFit.Value value = fit().at(REPORTED_SPEEDUP);
        double error = Math.hypot(value.error(), limits.floorError());
        return measurements.scatter().chanceAbove(value.gain() / error);
    }

    /** The same for a loss. Contention often shows only at large speedups, so the whole curve is asked. */
    public double chanceOfLoss() {
        return measurements.scatter().chanceAbove(errorsOfLoss());
    }

    private double errorsOfLoss() {
        return -Math.min(fit().trend(), measurements.rankTrend());
    }

    /**
     * The band of a clear loss. The whole curve gave the verdict, so it bounds each point too. A loss does not heal as
     * the speedup grows, though noise can bend a fit that way.
     */
    public List<Estimate> bandOfLoss() {
        double sureShare = Math.max(0, 1 - measurements.scatter().oneSidedCriticalValue() / errorsOfLoss());
        List<Estimate> band = new ArrayList<>();
        Estimate worst = new Estimate(0, 0, 0);
        for (Estimate each : band()) {
            double value = Math.min(worst.value(), each.value());
            worst = new Estimate(
                    value,
                    Math.min(worst.low(), each.low()),
                    Math.min(worst.high(), Math.min(each.high(), sureShare * value)));
            band.add(worst);
        }
        return band;
    }

    public boolean hasKnee() {
        return fit().hasKnee();
    }
}
