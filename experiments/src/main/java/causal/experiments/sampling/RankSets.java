package causal.experiments.sampling;

import causal.core.Location;
import causal.core.Stack;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The MPI ranks that have been sampled in each location. */
public final class RankSets {
    private static final int MOST_RANKS = 1 << 24;

    private final Map<Location, BitSet> ranks = new HashMap<>();
    private final Set<Location> changed = new HashSet<>();

    void add(Stack stack, int rank) {
        add(stack.location(), rank);
        add(stack.function(), rank);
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
