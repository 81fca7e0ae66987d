package causal.analysis.views;

import causal.analysis.estimation.Metric;
import causal.core.Experiment;
import causal.core.Latency;
import causal.core.Profile;
import causal.core.Throughput;
import java.util.Arrays;
import java.util.List;
import org.apache.commons.math3.distribution.TDistribution;
import org.apache.commons.math3.stat.StatUtils;

/** How well a profile knows its baseline. Neighbouring windows share their noise, so they are taken in batches. */
final class BaselineNoise {
    private static final int BATCHES = 10;
    private static final int FEWEST_BATCHES = 3;

    private BaselineNoise() {}

    /** Half the 95 % interval, as a share of the baseline; NaN for a percentile, or with too few windows. */
    static double relativeMargin(Profile profile, Metric metric) {
        boolean latency = metric.measure() == Metric.Measure.MEAN_LATENCY;
        if (!latency && metric.measure() != Metric.Measure.THROUGHPUT) return Double.NaN;
        List<Experiment> baselines = profile.runs().stream()
                .flatMap(run -> run.experiments().stream())
                .filter(experiment -> experiment.isBaseline())
                .toList();
        int batches = Math.min(BATCHES, baselines.size());
        if (batches < FEWEST_BATCHES) return Double.NaN;
        double[] nanos = new double[batches];
        double[] counts = new double[batches];
        for (int i = 0; i < baselines.size(); i++) {
            int batch = (int) ((long) i * batches / baselines.size());
            Experiment window = baselines.get(i);
            if (latency) {
                for (Latency point : window.latencies()) {
                    if (!point.point().equals(metric.point())) continue;
                    nanos[batch] += (double) point.inFlightNanos();
                    counts[batch] += (double) point.arrivals();
                }
            } else {
                nanos[batch] += (double) window.durationNanos();
                for (Throughput point : window.throughputs()) {
                    if (point.point().equals(metric.point())) counts[batch] += (double) point.visits();
                }
            }
        }
        return marginOfRatio(nanos, counts);
    }

    private static double marginOfRatio(double[] nanos, double[] counts) {
        double ratio = StatUtils.sum(nanos) / StatUtils.sum(counts);
        double[] residuals = new double[nanos.length];
        Arrays.setAll(residuals, batch -> nanos[batch] - ratio * counts[batch]);
        double standardError = Math.sqrt(StatUtils.variance(residuals) / nanos.length) / StatUtils.mean(nanos);
        return new TDistribution(nanos.length - 1).inverseCumulativeProbability(0.975) * standardError;
    }
}
