package causal.analysis.estimation;

import java.util.List;

/**
 * Program speedup against the speedup of one location.
 *
 * @param points what was measured at each speedup tried, in rising order
 * @param fit the fitted gain with its band at 0, 5, ... 100 %; empty when the data is too thin
 */
public record Curve(List<Point> points, List<Estimate> fit) {
    public static final int FIT_STEP_PERCENT = 5;

    /**
     * The pooled experiments at one speedup. The interval is NaN where it cannot be told.
     *
     * @param deviation the population standard deviation of the single experiments' gains
     */
    public record Point(int speedupPercent, Estimate gain, double deviation, int experiments) {}
}
