package causal.analysis.estimation;

import causal.core.Latency;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The latencies of several windows, pooled. Each bucket is spread over its width, so a percentile has no steps. */
public final class Distribution {
    /** The share of the requests that lies above the 99th percentile. */
    public static final double TAIL = 0.01;

    /** The shim's buckets are 1.6 to 3.1 % wide. */
    private static final double BUCKET_WIDTH = 0.022;

    private final NavigableMap<Long, Double> counts = new TreeMap<>();
    private double requests;

    public void add(List<Latency.Bucket> histogram, double weight) {
        for (Latency.Bucket bucket : histogram) {
            if (bucket.count() <= 0) continue;
            counts.merge(Math.max(1, bucket.nanos()), weight * bucket.count(), Double::sum);
            requests += weight * bucket.count();
        }
    }

    public double requests() {
        return requests;
    }

    /** The latency that this share of the requests exceeds; 0 if there are none. */
    public double exceededBy(double share) {
        double left = share * requests;
        for (Map.Entry<Long, Double> bucket : counts.descendingMap().entrySet()) {
            if (left <= bucket.getValue())
                return bucket.getKey() * (1 + BUCKET_WIDTH * (0.5 - left / bucket.getValue()));
            left -= bucket.getValue();
        }
        return counts.isEmpty() ? 0 : counts.firstKey();
    }

    /** The mean latency of the requests that are open at some moment, among which the slow ones stand out. */
    public double meanOfOpen() {
        double nanos = 0;
        double squares = 0;
        for (Map.Entry<Long, Double> bucket : counts.entrySet()) {
            nanos += bucket.getValue() * bucket.getKey();
            squares += bucket.getValue() * bucket.getKey() * bucket.getKey();
        }
        return nanos > 0 ? squares / nanos : 0;
    }

    /** How many of one window's requests took longer. */
    public static double slowerThan(double nanos, List<Latency.Bucket> histogram) {
        double slower = 0;
        for (Latency.Bucket bucket : histogram) {
            double above = 0.5 + (1 - nanos / Math.max(1, bucket.nanos())) / BUCKET_WIDTH;
            slower += Math.max(0, bucket.count()) * Math.max(0, Math.min(1, above));
        }
        return slower;
    }
}
