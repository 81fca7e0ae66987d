package causal.analysis.estimation;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** One location's fitted curve with its intervals, before the controls and the other locations have their say. */
public final class Prediction {
    public static final int REPORTED_SPEEDUP = 50;

    private static final int MIN_EXPERIMENTS = 3;
    private static final double MIN_FREEDOM = 2;

    /**
     * What besides noise bears on a figure.
     *
     * @param scaleError the relative error of the location's share of the run
     * @param ceiling the gain of removing the location if all its time were on the critical path; may be infinite
     * @param floorError the error at the reported speedup that no number of experiments removes
     */
    record Limits(double scaleError, double ceiling, double floorError) {}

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

    private Estimate at(int speedupPercent) {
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
        return new Estimate(100 * gain, 100 * low, 100 * Math.min(high, roof));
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
        return measurements.scatter().chanceAbove(-Math.min(fit().trend(), measurements.rankTrend()));
    }

    public int kneePercent() {
        return fit().kneePercent();
    }
}
