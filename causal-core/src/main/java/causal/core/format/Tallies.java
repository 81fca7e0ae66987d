package causal.core.format;

import causal.core.Stack;
import causal.core.Tally;
import causal.core.Throughput;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Merges consecutive tallies into one. For one thread at a time. */
public final class Tallies {
    private final Map<String, Long> visits = new LinkedHashMap<>();
    private final List<Tally.Samples> samples = new ArrayList<>();
    private final Map<Integer, Tally.RankWork> ranks = new TreeMap<>();
    private final Map<Stack, Integer> rows;
    private boolean empty = true;
    private long startNanos;
    private long wallNanos;
    private long pauseNanos;

    public Tallies() {
        this(new HashMap<>());
    }

    private Tallies(Map<Stack, Integer> rows) {
        this.rows = rows;
    }

    /** For stacks from one {@link Pool}, which need not be hashed frame by frame. */
    static Tallies ofSharedStacks() {
        return new Tallies(new IdentityHashMap<>(1));
    }

    public void add(Tally tally) {
        if (empty) startNanos = tally.startNanos();
        empty = false;
        wallNanos += tally.wallNanos();
        pauseNanos += tally.pauseNanos();
        for (Throughput point : tally.visits()) visits.merge(point.point(), point.visits(), Tallies::sum);
        for (Tally.RankWork work : tally.ranks()) ranks.merge(work.rank(), work, Tally.RankWork::plus);
        for (Tally.Samples more : tally.samples()) {
            Integer row = rows.get(more.stack());
            if (row == null) {
                rows.put(more.stack(), samples.size());
                samples.add(more);
            } else {
                Tally.Samples old = samples.get(row);
                long count = sum(old.count(), more.count());
                samples.set(row, new Tally.Samples(old.stack(), count, sum(old.nanos(), more.nanos())));
            }
        }
    }

    public boolean isEmpty() {
        return empty;
    }

    /** The sum of all that was added since the last call, starting where the first of it started. */
    public Tally drain() {
        var points = new ArrayList<Throughput>();
        visits.forEach((point, count) -> points.add(new Throughput(point, count)));
        var merged = new Tally(startNanos, wallNanos, pauseNanos, points, samples, List.copyOf(ranks.values()));
        ranks.clear();
        visits.clear();
        samples.clear();
        rows.clear();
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
