package causal.analysis.estimation;

/** What a gain is a gain in: one measure of one progress point. */
public record Metric(String point, Measure measure) {
    /** The percentiles exist only where begin and end could be paired. */
    public enum Measure {
        THROUGHPUT,
        MEAN_LATENCY,
        MEDIAN_LATENCY,
        P99_LATENCY
    }
}
