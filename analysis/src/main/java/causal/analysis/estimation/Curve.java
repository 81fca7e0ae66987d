package causal.analysis.estimation;

import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * Program speedup against the speedup of one location.
 *
 * @param points what was measured at each speedup tried, in rising order
 * @param fit the fitted gain with its band at 0, 5, ... 100 %; empty when the data is too thin
 */
public record Curve(List<Point> points, List<Estimate> fit) {
    public static final int FIT_STEP_PERCENT = 5;
    /** A curve with no more than this share of its first slope has stopped paying. */
    static final double FLAT_SLOPE = 0.35;

    public static List<Estimate> band(IntFunction<Estimate> atPercent) {
        return IntStream.rangeClosed(0, 100 / FIT_STEP_PERCENT)
                .mapToObj(step -> atPercent.apply(step * FIT_STEP_PERCENT))
                .toList();
    }

    /** The fit between its steps; empty without a fit, and outside it. */
    public Optional<Estimate> at(double speedupPercent) {
        if (fit.isEmpty() || !(speedupPercent >= 0 && speedupPercent <= 100)) return Optional.empty();
        int step = Math.min(fit.size() - 2, (int) (speedupPercent / FIT_STEP_PERCENT));
        double part = speedupPercent / FIT_STEP_PERCENT - step;
        Estimate from = fit.get(step);
        Estimate to = fit.get(step + 1);
        return Optional.of(new Estimate(
                from.value() + part * (to.value() - from.value()),
                from.low() + part * (to.low() - from.low()),
                from.high() + part * (to.high() - from.high())));
    }

    /** Where the fit stops rising, or 0 if it does not. */
    public int kneePercent() {
        for (int step = 1; step + 1 < fit.size(); step++) {
            double rise = fit.get(step + 1).value() - fit.get(step).value();
            if (rise <= FLAT_SLOPE * fit.get(1).value()) return step * FIT_STEP_PERCENT;
        }
        return 0;
    }

    /**
     * The pooled experiments at one speedup. The interval is NaN where it cannot be told.
     *
     * @param deviation the population standard deviation of the single experiments' gains
     */
    public record Point(int speedupPercent, Estimate gain, double deviation, int experiments) {}
}
