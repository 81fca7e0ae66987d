package causal.analysis.estimation;

import java.util.ArrayList;
import java.util.List;

/**
 * One location's levels, in rising order, ready to be fitted.
 *
 * @param covariance of the levels' savings; they are correlated wherever they share a baseline
 * @param scatter what the covariance was estimated from
 * @param baselineError the relative error of a baseline that all levels share, or 0
 * @param rankTrend in standard errors, how the rank of an experiment's rate follows its speedup; 0 when not known
 */
@SuppressWarnings("ArrayRecordComponent") // never compared or hashed
public record Measurements(
        Level baseline,
        List<Level> levels,
        double[][] covariance,
        Scatter scatter,
        double baselineError,
        double rankTrend) {
    public int experiments() {
        return levels.stream().mapToInt(level -> level.experiments).sum();
    }

    public List<Curve.Point> points() {
        List<Curve.Point> points = new ArrayList<>();
        if (baseline.experiments > 0) points.add(baseline.point(0));
        for (int i = 0; i < levels.size(); i++) {
            Level level = levels.get(i);
            if (level.exposureNanos <= 0) continue;
            double error = Math.sqrt(covariance[i][i]) / level.exposureNanos;
            points.add(level.point(scatter.freedom() < 1 ? Double.NaN : scatter.criticalValue() * error));
        }
        return points;
    }
}
