package causal.experiments.sampling;

import causal.core.Stack;
import causal.experiments.code.CodeMap;
import causal.experiments.code.elf.CodeBlock;
import causal.experiments.protocol.SampleRing.Sample;
import causal.experiments.system.ProcFiles;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;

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

    private static final int SAMPLES_BEFORE_PROBING = 40;
    private static final int SAMPLES_PER_PROBE = 300;
    private static final int DEEPEST_PROBE = 16;

    private record Call(String function, int depth) {}

    private final Map<Integer, List<String>> lastFrames = new HashMap<>();
    private final Map<Call, Integer> entries = new HashMap<>();
    private final Set<String> inScope = new HashSet<>();
    private final CallProbes probes = new CallProbes();
    private IntPredicate mayProbe = pid -> false;
    private int samples;
    private boolean stopped;

    Loops() {}

    /** For a program that turns out to need no proposal. */
    public void stop() {
        stopped = true;
        finishProbes();
    }

    /** Lets it set breakpoints now and then, in the processes that pass this test. */
    public void allowProbes(IntPredicate isProgramProcess) {
        mayProbe = isProgramProcess;
    }

    /** The best first: the outermost, then the commonest. All are in scope. */
    public List<String> repeatedCalls() {
        finishProbes();
        Map<Call, Integer> eligible = new HashMap<>(entries);
        eligible.keySet().removeIf(call -> !inScope.contains(call.function));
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

    void notice(Sample sample, Stack stack, CodeMap code) {
        if (stopped || sample.tid() <= 0 || stack.location() == null) return;
        if (++samples % SAMPLES_PER_PROBE == SAMPLES_BEFORE_PROBING) probe(sample, code);
        compare(sample.tid(), stack);
    }

    private void probe(Sample sample, CodeMap code) {
        finishProbes();
        if (!mayProbe.test(sample.pid()) || !ProcFiles.hasThread(sample.pid(), sample.tid())) return;
        for (int i = sample.frames().length - 1, depth = 0; i >= 0 && depth < DEEPEST_PROBE; i--) {
            CodeBlock.Range range = code.rangeAt(sample.frames()[i]);
            String name = range.function() == null || range.frames().isEmpty()
                    ? "main"
                    : range.frames().get(0);
            long entry = name.equals("main") ? 0 : code.entryIn(sample.pid(), sample.frames()[i]);
            if (entry != 0) probes.add(sample.tid(), entry, name, depth);
            depth += range.frames().size();
        }
    }

    private void finishProbes() {
        probes.finish((function, depth) -> {
            inScope.add(function);
            entries.merge(new Call(function, depth), SAMPLES_PER_PROBE, Integer::sum);
        });
    }

    private void compare(int tid, Stack stack) {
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
