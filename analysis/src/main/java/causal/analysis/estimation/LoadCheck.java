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
        double margin = standardErrors * Math.sqrt(variance);
        if (costNanos >= ENOUGH * impliedNanos) return costNanos > margin ? Limit.CODE : Limit.UNKNOWN;
        return costNanos + margin < impliedNanos ? Limit.LOAD : Limit.UNKNOWN;
    }

    /** The largest share of a virtual gain that could be real, from 0 to 1. */
    public double mostThatIsReal() {
        return Math.min(1, (Math.max(0, costNanos) + 2 * Math.sqrt(variance)) / impliedNanos);
    }
}
