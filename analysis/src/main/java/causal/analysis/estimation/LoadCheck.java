package causal.analysis.estimation;

/**
 * What the controls say. Where the load sets the rate, virtual speedups promise throughput that cannot come, but
 * really slowing a location costs nothing. The figure is the cost found over the cost that the curve implies.
 *
 * @param costNanos the cost found
 * @param impliedNanos the cost that the curves imply
 * @param variance of the cost found
 */
public record LoadCheck(double costNanos, double impliedNanos, double variance, int controls) {
    public static final LoadCheck NONE = new LoadCheck(0, 0, 0, 0);

    private static final int MIN_CONTROLS = 3;
    private static final double ENOUGH = 0.5;
    private static final double A_PART = 0.2;
    /** Blaming the load wipes out every gain of the run, so it takes more proof than blaming the code. */
    private static final double FEWEST_ERRORS_FOR_LOAD = 3.5;

    /** What limits the rate. */
    public enum Limit {
        CODE,
        LOAD,
        UNKNOWN
    }

    public LoadCheck plus(LoadCheck other) {
        return new LoadCheck(
                costNanos + other.costNanos,
                impliedNanos + other.impliedNanos,
                variance + other.variance,
                controls + other.controls);
    }

    /** The verdict, if it stands by so many standard errors. */
    public Limit limit(double standardErrors) {
        if (controls < MIN_CONTROLS || impliedNanos <= 0) return Limit.UNKNOWN;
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
