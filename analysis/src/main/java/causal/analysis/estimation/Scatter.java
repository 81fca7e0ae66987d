package causal.analysis.estimation;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.math3.distribution.TDistribution;

/** A variance as a sum of squares and its degrees of freedom, so that several can be pooled. */
record Scatter(double squares, double freedom) {
    static final Scatter NONE = new Scatter(0, 0);

    private static final int NEARLY_NORMAL = 200;
    private static final Map<Integer, Double> TWO_SIDED = new ConcurrentHashMap<>();
    private static final Map<Integer, Double> ONE_SIDED = new ConcurrentHashMap<>();

    Scatter plus(Scatter other) {
        return new Scatter(squares + other.squares, freedom + other.freedom);
    }

    /** The same variance, counting for at most so many degrees of freedom. */
    Scatter worthAtMost(double limit) {
        return freedom <= limit ? this : new Scatter(variance() * limit, limit);
    }

    double variance() {
        return freedom > 0 ? squares / freedom : 0;
    }

    /** How many standard errors a 95 % interval reaches to either side. */
    double criticalValue() {
        return TWO_SIDED.computeIfAbsent(wholeFreedom(), whole -> quantile(whole, 0.975));
    }

    /** The same for an interval that can miss on one side only. */
    double oneSidedCriticalValue() {
        return ONE_SIDED.computeIfAbsent(wholeFreedom(), whole -> quantile(whole, 0.95));
    }

    private static double quantile(int freedom, double probability) {
        return new TDistribution(null, freedom).inverseCumulativeProbability(probability);
    }

    /** The chance that noise alone gives so many standard errors or more. */
    double chanceAbove(double standardErrors) {
        return new TDistribution(null, wholeFreedom()).cumulativeProbability(-standardErrors);
    }

    private int wholeFreedom() {
        return (int) Math.max(1, Math.min(NEARLY_NORMAL, Math.round(freedom)));
    }
}
