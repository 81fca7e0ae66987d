package causal.core.format;

import causal.core.Throughput;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Shares equal values among the records of one reading, which halves the memory of a large profile. */
final class Pool {
    private static final int VISIT_LISTS = 1 << 16;

    private final Map<Object, Object> shared = new HashMap<>();
    private final Map<List<Throughput>, List<Throughput>> visitLists = new HashMap<>();

    /** For names, locations and stacks. */
    @SuppressWarnings("unchecked") // a value is stored only under itself
    <T> T share(T value) {
        Limits.checkNames(shared.size());
        Object earlier = shared.putIfAbsent(value, value);
        return earlier == null ? value : (T) earlier;
    }

    List<Throughput> visits(List<Throughput> visits) {
        List<Throughput> known = visitLists.get(visits);
        if (known != null) return known;
        List<Throughput> copy = List.copyOf(visits);
        if (visitLists.size() < VISIT_LISTS) visitLists.put(copy, copy);
        return copy;
    }
}
