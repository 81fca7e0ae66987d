package causal.experiments.sampling;

import causal.core.Location;
import causal.core.Stack;
import causal.core.Tally;
import causal.experiments.protocol.SampleRing.Sample;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What the samples say of MPI ranks: which have run each location, and how much each has worked. */
public final class RankSets {
    private static final int MOST_RANKS = 1 << 24;

    private final Map<Location, BitSet> ranks = new HashMap<>();
    private final Set<Location> changed = new HashSet<>();
    private final Map<Integer, Tally.RankWork> work = new TreeMap<>();

    void add(Stack stack, Sample sample) {
        add(stack.location(), sample.rank());
        add(stack.function(), sample.rank());
        if (sample.tid() == sample.pid()) add(new Tally.RankWork(sample.rank(), 1, sample.weightNanos()));
    }

    public void add(Tally.RankWork more) {
        if (more.rank() >= 0 && more.rank() < MOST_RANKS) work.merge(more.rank(), more, Tally.RankWork::plus);
    }

    /** Since the last call. */
    public List<Tally.RankWork> takeWork() {
        List<Tally.RankWork> taken = List.copyOf(work.values());
        work.clear();
        return taken;
    }

    public void add(@Nullable Location location, int rank) {
        if (location == null || rank < 0 || rank >= MOST_RANKS) return;
        BitSet known = ranks.computeIfAbsent(location, first -> new BitSet());
        if (!known.get(rank)) changed.add(location);
        known.set(rank);
    }

    /** All the ranks of those locations that have gained one since the last call. */
    public Map<Location, BitSet> takeChanges() {
        var changes = new HashMap<Location, BitSet>();
        for (Location location : changed) changes.put(location, ranks.get(location));
        changed.clear();
        return changes;
    }
}
