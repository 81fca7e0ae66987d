package causal.experiments.sampling;

import causal.core.Stack;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Finds functions that would serve as progress points. Where one thread's successive stacks part, the later one's
 * function has been entered anew, which tells a function that is called often from one that merely runs for long.
 */
public final class Loops {
    private static final int FEWEST_ENTRIES = 5;
    /** A function that is entered this many times less often than the commonest belongs to a side show. */
    private static final int RAREST_PART = 50;

    private static final int MOST_PROPOSALS = 3;
    private static final int MOST_REMEMBERED = 10_000;

    private record Call(String function, int depth) {}

    private final Map<Integer, List<String>> lastFrames = new HashMap<>();
    private final Map<Call, Integer> entries = new HashMap<>();
    private final Set<String> inScope = new HashSet<>();
    private boolean stopped;

    Loops() {}

    /** For a program that turns out to need no proposal. */
    public void stop() {
        stopped = true;
    }

    /** The best first: in scope if any is, then the outermost, then the commonest. */
    public List<String> repeatedCalls() {
        boolean anyInScope = entries.entrySet().stream()
                .anyMatch(entry -> entry.getValue() >= FEWEST_ENTRIES && inScope.contains(entry.getKey().function));
        Map<Call, Integer> eligible = new HashMap<>(entries);
        if (anyInScope) eligible.keySet().removeIf(call -> !inScope.contains(call.function));
        int most = eligible.values().stream().max(Integer::compare).orElse(0);
        return eligible.entrySet().stream()
                .filter(entry -> entry.getValue() >= Math.max(FEWEST_ENTRIES, most / RAREST_PART))
                .sorted(Comparator.comparingInt((Map.Entry<Call, Integer> entry) -> entry.getKey().depth)
                        .thenComparing(Map.Entry.comparingByValue(Comparator.reverseOrder())))
                .map(entry -> entry.getKey().function)
                .distinct()
                .limit(MOST_PROPOSALS)
                .toList();
    }

    void noticeInScope(String function) {
        if (!stopped) inScope.add(function);
    }

    void notice(int tid, Stack stack) {
        if (stopped || tid == 0 || stack.location() == null) return;
        if (lastFrames.size() == MOST_REMEMBERED) lastFrames.clear();
        List<String> frames = stack.frames();
        List<String> before = lastFrames.put(tid, frames);
        if (before == null) return;
        int depth = 0;
        while (depth < frames.size()
                && depth < before.size()
                && frames.get(depth).equals(before.get(depth))) depth++;
        // Stacks with no common root have been cut short.
        if (depth == 0 || depth == frames.size()) return;
        var call = new Call(frames.get(depth), depth);
        if (entries.size() < MOST_REMEMBERED || entries.containsKey(call)) entries.merge(call, 1, Integer::sum);
    }
}
