package causal.analysis.estimation;

import org.apache.commons.math3.distribution.BinomialDistribution;

/**
 * What the controls say. Where the load sets the rate, virtual speedups promise throughput that cannot come, but
 * really slowing a location costs nothing. The figure is the cost found over the cost that the curve implies.
 *
 * @param costNanos the cost found
 * @param impliedNanos the cost that the curves imply
 * @param variance of the cost found
 * @param gentle the controls that a program with a little time to spare could absorb
 * @param free those of them that cost next to nothing
 */
public record LoadCheck(double costNanos, double impliedNanos, double variance, int controls, int gentle, int free) {
    public static final LoadCheck NONE = new LoadCheck(0, 0, 0, 0);

    private static final int MIN_CONTROLS = 3;
    private static final double ENOUGH = 0.5;
    private static final double A_PART = 0.2;
    /** Blaming the load wipes out every gain of the run, so it takes more proof than blaming the code. */
    private static final double FEWEST_ERRORS_FOR_LOAD = 3.5;

    /** Of a window's time, as implied. */
    private static final double GENTLE_SHARE = 0.09;

    private static final double FREE_PART = 0.15;
    /** Whatever the size of the noise, it brings a real cost that close to nothing no more often than this. */
    private static final double FREE_BY_LUCK = 0.075;

    private static final double UNLIKELY = 0.002;

    /** What limits the rate. */
    public enum Limit {
        CODE,
        LOAD,
        UNKNOWN
    }

    LoadCheck(double costNanos, double impliedNanos, double variance, int controls) {
        this(costNanos, impliedNanos, variance, controls, 0, 0);
    }

    /** Counts one control as gentle or free. {@code gain} is in percent at the reported speedup. */
    static LoadCheck counting(Contrast control, double gain) {
        double impliedShare = gain / 100 * -control.speedupPercent() / Prediction.REPORTED_SPEEDUP;
        if (impliedShare > GENTLE_SHARE) return NONE;
        boolean isFree = Math.abs(control.savedNanos()) < FREE_PART * impliedShare * control.baseNanos();
        return new LoadCheck(0, 0, 0, 0, 1, isFree ? 1 : 0);
    }

    public LoadCheck plus(LoadCheck other) {
        return new LoadCheck(
                costNanos + other.costNanos,
                impliedNanos + other.impliedNanos,
                variance + other.variance,
                controls + other.controls,
                gentle + other.gentle,
                free + other.free);
    }

    /** The verdict, if it stands by so many standard errors. */
    public Limit limit(double standardErrors) {
        if (controls < MIN_CONTROLS || impliedNanos <= 0) return Limit.UNKNOWN;
        // A paced rate is far steadier than the variance says, and harder controls would swamp it and seem to cost.
        if (free > 0
                && 1 - new BinomialDistribution(null, gentle, FREE_BY_LUCK).cumulativeProbability(free - 1) < UNLIKELY)
            return Limit.LOAD;
        double error = Math.sqrt(variance);
        if (costNanos >= ENOUGH * impliedNanos) return costNanos > standardErrors * error ? Limit.CODE : Limit.UNKNOWN;
        // A slowdown that seems to have helped met a stalled baseline, which is no sign of time to spare.
        double size = Math.abs(costNanos);
        double margin = Math.max(standardErrors, FEWEST_ERRORS_FOR_LOAD) * error;
        // A part of the cost means that the pauses overstate, as beside an event loop's timers. Self-tests mend that.
        boolean costsAPart = costNanos > A_PART * impliedNanos && costNanos > standardErrors * error;
        return size < ENOUGH * impliedNanos && size + margin < impliedNanos && !costsAPart ? Limit.LOAD : Limit.UNKNOWN;
    }

    /** The largest share of a virtual gain that could be real, from 0 to 1. */
    public double mostThatIsReal() {
        return Math.min(1, (Math.max(0, costNanos) + 2 * Math.sqrt(variance)) / impliedNanos);
    }
}
