package causal.analysis.estimation;

/** A gain in percent with its 95 % interval. Positive is better: more throughput, or less latency. */
public record Estimate(double value, double low, double high) {
    public double width() {
        return high - low;
    }
}
