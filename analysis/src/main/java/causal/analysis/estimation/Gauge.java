package causal.analysis.estimation;

import causal.core.Experiment;
import causal.core.Latency;
import causal.core.Throughput;
import java.util.List;
import org.HdrHistogram.Histogram;

/** Reads one metric off experiments. */
public record Gauge(Metric metric) {
    private static final int SIGNIFICANT_DIGITS = 2;

    public boolean isThroughput() {
        return metric.measure() == Metric.Measure.THROUGHPUT;
    }

    public boolean isPercentile() {
        return !isThroughput() && metric.measure() != Metric.Measure.MEAN_LATENCY;
    }

    public boolean isTail() {
        return metric.measure() == Metric.Measure.P99_LATENCY;
    }

    /** Experiments are read together until they hold this many requests, as a percentile of a few means little. */
    int batchCount() {
        return switch (metric.measure()) {
            case THROUGHPUT, MEAN_LATENCY -> 0;
            case MEDIAN_LATENCY -> 10;
            case P99_LATENCY -> 200;
        };
    }

    public long count(Experiment experiment) {
        long count = 0;
        if (isThroughput()) {
            for (Throughput point : experiment.throughputs()) {
                if (point.point().equals(metric.point())) count += point.visits();
            }
            return count;
        }
        for (Latency point : experiment.latencies()) {
            if (!point.point().equals(metric.point())) continue;
            if (isPercentile()) {
                for (Latency.Bucket bucket : point.histogram()) count += Math.max(0, bucket.count());
            } else {
                count += point.arrivals();
            }
        }
        return count;
    }

    Tail.Window window(Experiment experiment, long block) {
        List<Latency.Bucket> histogram = experiment.latencies().stream()
                .filter(point -> point.point().equals(metric.point()))
                .findFirst()
                .map(Latency::histogram)
                .orElse(List.of());
        int percent = experiment.isSelfTest() ? experiment.instrument().speedupPercent() : experiment.changePercent();
        return new Tail.Window(block, percent, experiment.wallNanos(), count(experiment), histogram);
    }

    Amount read(List<Experiment> experiments) {
        if (isPercentile()) return Percentiles.read(metric, experiments);
        double nanos = 0;
        double count = 0;
        for (Experiment experiment : experiments) {
            nanos += isThroughput() ? experiment.durationNanos() : inFlightNanos(experiment);
            count += count(experiment);
        }
        return new Amount(nanos, count);
    }

    private long inFlightNanos(Experiment experiment) {
        long nanos = 0;
        for (Latency point : experiment.latencies()) {
            if (point.point().equals(metric.point())) nanos += point.inFlightNanos();
        }
        return nanos;
    }

    /** Apart, so that the driver never loads HdrHistogram for a mean. */
    private static final class Percentiles {
        static Amount read(Metric metric, List<Experiment> experiments) {
            var pooled = new Histogram(SIGNIFICANT_DIGITS);
            for (Experiment experiment : experiments) {
                for (Latency point : experiment.latencies()) {
                    if (!point.point().equals(metric.point())) continue;
                    for (Latency.Bucket bucket : point.histogram()) {
                        if (bucket.count() > 0)
                            pooled.recordValueWithCount(Math.max(0, bucket.nanos()), bucket.count());
                    }
                }
            }
            double percentile = metric.measure() == Metric.Measure.MEDIAN_LATENCY ? 50 : 99;
            double nanos = pooled.medianEquivalentValue(pooled.getValueAtPercentile(percentile));
            return new Amount(nanos * pooled.getTotalCount(), pooled.getTotalCount());
        }
    }
}
