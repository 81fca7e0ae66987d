package causal.analysis.estimation;

import causal.core.Experiment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.commons.math3.stat.correlation.SpearmansCorrelation;

/** Pools experiments that have no baseline beside them (other tools', and whole runs) against all the baselines. */
final class UnpairedLevels {
    /** Assumed between runs of the same program, where one run's experiments are compared with another's baselines. */
    private static final double RUN_TO_RUN_ERROR = 0.015;

    private static final double SHARED_FREEDOM = 4;
    private static final int MIN_FOR_RANKS = 20;

    /** Some baselines, pooled. */
    record Reference(double nanosEach, Level level, Scatter scatter) {
        static Reference of(List<Experiment> baselines, Gauge gauge) {
            List<Amount> amounts = batches(baselines, gauge);
            Amount sum = amounts.stream().reduce(Amount.NONE, Amount::plus);
            double nanosEach = sum.count() > 0 ? sum.nanosEach() : 0;
            var level = new Level(0);
            amounts.forEach(amount -> add(level, amount, nanosEach));
            level.savedNanos = 0;
            return new Reference(nanosEach, level, UnpairedLevels.scatter(amounts));
        }

        double relativeError() {
            return nanosEach > 0 ? Math.sqrt(scatter.variance() * level.experiments) / level.exposureNanos : 0;
        }
    }

    private UnpairedLevels() {}

    static Measurements measure(List<Experiment> experiments, Reference reference, Gauge gauge, int separateRuns) {
        Map<Integer, List<Experiment>> bySpeedup = new TreeMap<>();
        for (Experiment experiment : experiments) {
            if (experiment.isBaseline() || reference.nanosEach() <= 0) continue;
            bySpeedup
                    .computeIfAbsent(experiment.changePercent(), key -> new ArrayList<>())
                    .add(experiment);
        }
        List<Level> levels = new ArrayList<>();
        Scatter tried = Scatter.NONE;
        for (var entry : bySpeedup.entrySet()) {
            List<Amount> amounts = batches(entry.getValue(), gauge);
            if (amounts.isEmpty()) continue;
            var level = new Level(entry.getKey());
            amounts.forEach(amount -> add(level, amount, reference.nanosEach()));
            levels.add(level);
            tried = tried.plus(scatter(amounts));
        }
        double triedVariance =
                tried.plus(reference.scatter().worthAtMost(SHARED_FREEDOM)).variance();
        double baselineVariance =
                reference.scatter().plus(tried.worthAtMost(SHARED_FREEDOM)).variance();
        Level baseline = reference.level();
        double runError = separateRuns > 0 ? RUN_TO_RUN_ERROR * Math.sqrt((double) levels.size() / separateRuns) : 0;
        double baselineError = levels.isEmpty()
                ? 0
                : Math.hypot(Math.sqrt(baselineVariance * baseline.experiments) / baseline.exposureNanos, runError);
        double[][] covariance = new double[levels.size()][levels.size()];
        for (int row = 0; row < levels.size(); row++) {
            Level level = levels.get(row);
            for (int column = 0; column < levels.size(); column++) {
                covariance[row][column] =
                        baselineError * baselineError * (level.exposureNanos * levels.get(column).exposureNanos);
            }
            covariance[row][row] += triedVariance * level.experiments + Math.pow(runError * level.exposureNanos, 2);
        }
        return new Measurements(
                baseline,
                levels,
                covariance,
                tried.plus(reference.scatter()),
                baselineError,
                separateRuns > 0 ? 0 : rankTrend(experiments, gauge));
    }

    /** Contention comes as rare long stalls, which hide a slope from sums but not from ranks. */
    private static double rankTrend(List<Experiment> experiments, Gauge gauge) {
        if (experiments.size() < MIN_FOR_RANKS || gauge.isPercentile()) return 0;
        double[] speedups = new double[experiments.size()];
        double[] rates = new double[experiments.size()];
        for (int i = 0; i < rates.length; i++) {
            Amount amount = gauge.read(experiments.subList(i, i + 1));
            speedups[i] = experiments.get(i).changePercent();
            rates[i] = amount.count() / Math.max(1, amount.nanos());
        }
        double correlation = new SpearmansCorrelation().correlation(speedups, rates);
        return Double.isNaN(correlation) ? 0 : correlation * Math.sqrt(rates.length - 1.0);
    }

    private static void add(Level level, Amount amount, double baselineNanosEach) {
        double base = baselineNanosEach * amount.count();
        level.add(base - amount.nanos(), base, base);
        level.addSingleGain(base - amount.nanos(), base);
    }

    private static List<Amount> batches(List<Experiment> experiments, Gauge gauge) {
        List<Amount> amounts = new ArrayList<>();
        int from = 0;
        long count = 0;
        for (int i = 0; i < experiments.size(); i++) {
            count += gauge.count(experiments.get(i));
            if (count < gauge.batchCount()) continue;
            amounts.add(gauge.read(experiments.subList(from, i + 1)));
            from = i + 1;
            count = 0;
        }
        return amounts;
    }

    /** Of each amount's cost about what its count would cost at the pooled rate. */
    private static Scatter scatter(List<Amount> amounts) {
        Amount sum = amounts.stream().reduce(Amount.NONE, Amount::plus);
        if (sum.count() == 0) return Scatter.NONE;
        double squares = 0;
        for (Amount amount : amounts) squares += Math.pow(amount.nanos() - sum.nanosEach() * amount.count(), 2);
        return new Scatter(squares, amounts.size() - 1);
    }
}
