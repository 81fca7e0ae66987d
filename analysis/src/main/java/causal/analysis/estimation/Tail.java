package causal.analysis.estimation;

import causal.core.Latency;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The 99th percentile of some windows together, with its error by Woodruff's method: the error of the share of slow
 * requests is read off the distribution. Slow requests come in bursts, so that share is judged window by window.
 */
final class Tail {
    private static final double ERRORS = 2;

    /**
     * One window's requests.
     *
     * @param block the number of its pair, which rises with time
     */
    record Window(long block, int speedupPercent, long wallNanos, long requests, List<Latency.Bucket> histogram) {}

    final double nanos;
    /** By how much bursts multiply the variance of the number of slow requests. */
    final double burstiness;

    private final Distribution pooled = new Distribution();
    private final Set<Window> windows;
    private final double squaredWeights;

    /** The windows, with their weights, hold at least one request. */
    Tail(Map<Window, Double> windows) {
        this.windows = windows.keySet();
        windows.forEach((window, weight) -> pooled.add(window.histogram, weight));
        nanos = pooled.exceededBy(Distribution.TAIL);
        double squares = 0;
        double requests = 0;
        for (var entry : windows.entrySet()) {
            Window window = entry.getKey();
            double slow = Distribution.slowerThan(nanos, window.histogram);
            squares += Math.pow(entry.getValue() * (slow - Distribution.TAIL * window.requests), 2);
            requests += entry.getValue() * entry.getValue() * window.requests;
        }
        squaredWeights = requests;
        burstiness = Math.max(1, squares / (Distribution.TAIL * requests));
    }

    /** The chance that none of so many requests, in windows like these, takes longer. */
    double chanceOfNoneAbove(double limitNanos, double requests) {
        double calm = 0;
        for (Window window : windows) calm += Math.max(0, 1 - Distribution.slowerThan(limitNanos, window.histogram));
        double requestsEach =
                windows.stream().mapToLong(Window::requests).average().orElseThrow();
        return Math.pow((calm + 1) / (windows.size() + 2), requests / requestsEach);
    }

    /** The standard error in nanoseconds. Where the doubt is lopsided, the side towards {@code otherNanos} counts in full. */
    double error(double leastBurstiness, double otherNanos) {
        double relative = Math.sqrt(Math.max(burstiness, leastBurstiness) * squaredWeights / Distribution.TAIL)
                / pooled.requests();
        double factor = Math.exp(ERRORS * relative);
        double above = pooled.exceededBy(Distribution.TAIL / factor) - nanos;
        double below = nanos - pooled.exceededBy(Distribution.TAIL * factor);
        return Math.max((above + below) / 2, otherNanos > nanos ? above : below) / ERRORS;
    }
}
