package causal.experiments.hosts;

import causal.core.Experiment;
import causal.core.Throughput;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.ToDoubleFunction;

/**
 * No pause slows the network, so a job that is slowed evenly seems to have a faster one. This measures the time that
 * goes missing, from baselines with and without the slowing.
 */
final class MessageTime {
    private static final int FEWEST_PAIRS = 3;
    private static final int REMEMBERED_PAIRS = 15;
    /** The drivers take about this much from ranks that fill a host. That hides in the pauses too, and is not the job's. */
    private static final double DRIVERS_SHARE = 0.03;

    private record Pair(double trueNanos, double missingNanos) {}

    private final String point;
    private final Queue<Pair> pairs = new ArrayDeque<>();

    MessageTime(String point) {
        this.point = point;
    }

    /** False if either window had no visit. */
    boolean add(Experiment plain, Experiment slowed, int dilationPercent) {
        if (visits(plain) == 0 || visits(slowed) == 0) return false;
        double trueNanos = (double) plain.wallNanos() / visits(plain);
        double virtualNanos = slowed.wallNanos() * (100 - dilationPercent) / 100.0 / visits(slowed);
        pairs.add(new Pair(trueNanos, (1 - DRIVERS_SHARE) * trueNanos - virtualNanos));
        if (pairs.size() > REMEMBERED_PAIRS) pairs.remove();
        return true;
    }

    boolean isKnown() {
        return pairs.size() >= FEWEST_PAIRS;
    }

    /** Of the true time of a visit. */
    double missingShare() {
        return surely(pair -> pair.missingNanos / pair.trueNanos);
    }

    long missingNanosIn(Experiment slowed) {
        return Math.round(surely(Pair::missingNanos) * visits(slowed));
    }

    /**
     * The lower quartile, since a wrong correction scales every gain. Below 0 it is not the messages: pauses that spin
     * can slow a neighbouring core, and that slows the saving and the whole alike.
     */
    private double surely(ToDoubleFunction<Pair> value) {
        double[] sorted = pairs.stream().mapToDouble(value).sorted().toArray();
        return Math.max(0, sorted[sorted.length / 4]);
    }

    long visits(Experiment window) {
        long visits = 0;
        for (Throughput each : window.throughputs()) visits += each.point().equals(point) ? each.visits() : 0;
        for (var each : window.latencies()) visits += each.point().equals(point) ? each.departures() : 0;
        return visits;
    }
}
