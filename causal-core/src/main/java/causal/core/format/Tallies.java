package causal.core.format;

import causal.core.Stack;
import causal.core.Tally;
import causal.core.Throughput;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.Map;

/** Merges consecutive tallies into one. For one thread at a time. */
public final class Tallies {
    private final Map<String, Long> visits = new LinkedHashMap<>();
    private final Map<Stack, Tally.Samples> samples = new LinkedHashMap<>();
    private boolean empty = true;
    private long startNanos;
    private long wallNanos;
    private long pauseNanos;

    public void add(Tally tally) {
        if (empty) startNanos = tally.startNanos();
        empty = false;
        wallNanos += tally.wallNanos();
        pauseNanos += tally.pauseNanos();
        for (Throughput point : tally.visits()) visits.merge(point.point(), point.visits(), Tallies::sum);
        for (Tally.Samples more : tally.samples()) {
            samples.merge(
                    more.stack(),
                    more,
                    (a, b) -> new Tally.Samples(a.stack(), sum(a.count(), b.count()), sum(a.nanos(), b.nanos())));
        }
    }

    public boolean isEmpty() {
        return empty;
    }

    /** The sum of all that was added since the last call, starting where the first of it started. */
    public Tally drain() {
        var points = new ArrayList<Throughput>();
        visits.forEach((point, count) -> points.add(new Throughput(point, count)));
        var merged = new Tally(startNanos, wallNanos, pauseNanos, points, new ArrayList<>(samples.values()));
        visits.clear();
        samples.clear();
        startNanos += wallNanos;
        wallNanos = 0;
        pauseNanos = 0;
        empty = true;
        return merged;
    }

    /** Adds two counts without wrapping, whatever a file or a scribbled counter claims. */
    static long sum(long a, long b) {
        return a + b < 0 ? Long.MAX_VALUE : a + b;
    }
}
