package causal.experiments.sampling;

import causal.experiments.system.PerfEvent;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.ObjIntConsumer;

/**
 * Asks whether the functions on one thread's stack are entered again. Samples cannot tell that of a function that is
 * always on the stack. Each breakpoint turns itself off after a few hits, so the program hardly feels it.
 */
final class CallProbes {
    private static final int HITS = 3;

    private record Probe(String function, int depth) {}

    private final Map<Probe, PerfEvent> open = new HashMap<>();

    void add(int tid, long address, String function, int depth) {
        var probe = new Probe(function, depth);
        try {
            if (!open.containsKey(probe)) open.put(probe, PerfEvent.breakpoint(tid, address, HITS));
        } catch (IOException noneLeft) {
            // The outer functions came first, and the samples speak for the inner ones.
        }
    }

    /** Removes the breakpoints, and hands over each function that was entered repeatedly, with its depth. */
    void finish(ObjIntConsumer<String> repeated) {
        open.forEach((probe, event) -> {
            if (event.count() >= HITS) repeated.accept(probe.function, probe.depth);
            event.close();
        });
        open.clear();
    }
}
