package causal.analysis.estimation;

import causal.core.Reading;
import causal.core.Run;
import causal.core.Stack;
import java.util.List;
import java.util.function.ToDoubleFunction;

/**
 * Waking a sleeping peer can cost more than a short request does. A server that really gets faster finds its peers awake
 * more often, and saves that time too. No instrument shows this, so the gains allow for it.
 */
final class Wakeups {
    private static final double FREQUENT_PER_SECOND = 10_000;
    private static final double LARGEST_FACTOR = 2;

    private Wakeups() {}

    /** How many times larger a gain would be if the system calls' time shrank along with the rest. */
    static double mostFactor(List<Run> runs, SampledTime sampled) {
        if (mean(runs, Reading::switchesPerSecond) < FREQUENT_PER_SECOND) return 1;
        double running = 0;
        double outsideCalls = 0;
        for (var each : sampled.byStack().entrySet()) {
            if (!each.getKey().isRunning()) continue;
            running += each.getValue().nanos;
            if (each.getKey().setting().kernel() != Stack.Kernel.SYSTEM_CALL) outsideCalls += each.getValue().nanos;
        }
        // The calls in which a parallel runtime waits are not sampled.
        double all =
                Math.max(running, (mean(runs, Reading::busyProcessors) - pausedProcessors(runs)) * sampled.wallNanos);
        return outsideCalls > 0 ? Math.min(LARGEST_FACTOR, all / outsideCalls) : 1;
    }

    private static double mean(List<Run> runs, ToDoubleFunction<Reading> figure) {
        return runs.stream()
                .flatMap(run -> run.readings().stream())
                .mapToDouble(figure)
                .average()
                .orElse(0);
    }

    private static double pausedProcessors(List<Run> runs) {
        return runs.stream()
                .flatMap(run -> run.experiments().stream())
                .mapToDouble(window -> (double) window.health().pausedNanos() / Math.max(1, window.wallNanos()))
                .average()
                .orElse(0);
    }
}
