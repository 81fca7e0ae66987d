package causal.analysis.estimation;

import causal.core.Throughput;

/** What a gain is a gain in: one measure of one progress point. */
public record Metric(String point, Measure measure) {
    /** For a program with no progress point. Its work is fixed, so the faster it gets through it, the sooner it ends. */
    public static final Metric RUN_TIME = new Metric(Throughput.WORK, Measure.THROUGHPUT);

    public boolean isRunTime() {
        return equals(RUN_TIME);
    }

    /** The percentiles exist only where begin and end could be paired. */
    public enum Measure {
        THROUGHPUT,
        MEAN_LATENCY,
        MEDIAN_LATENCY,
        P99_LATENCY
    }
}
