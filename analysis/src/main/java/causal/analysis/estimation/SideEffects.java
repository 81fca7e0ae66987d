package causal.analysis.estimation;

import causal.core.Location;
import causal.core.Reading;
import causal.core.Run;
import causal.core.Stack;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToDoubleFunction;

/** What a real speedup may save besides its own time. No instrument shows it, so the gains allow for it. */
final class SideEffects {
    private static final double FREQUENT_PER_SECOND = 10_000;
    /** Samples count the time for which a thread was displaced, and processor time does not. */
    private static final double DISPLACED_RATIO = 1.2;

    private static final double LARGEST_FACTOR = 2;

    private SideEffects() {}

    /** How many times larger a gain may be. */
    static double mostFactor(List<Run> runs, SampledTime sampled) {
        return Math.min(LARGEST_FACTOR, Math.max(ofWakeUps(runs, sampled), ofNeighbours(runs, sampled)));
    }

    /**
     * How many times its own time a location may be worth. Threads that take turns at the interpreter's lock wait in
     * proportion to their work. The experiments do show that, and must not be cut down to the samples' share.
     */
    static double ofTakingTurns(SampledTime sampled) {
        Set<String> threads = new HashSet<>();
        double running = 0;
        double inTurns = 0;
        for (var each : sampled.byStack().entrySet()) {
            if (!each.getKey().isRunning()) continue;
            running += each.getValue().nanos;
            if (!each.getKey().setting().lock().equals(Location.INTERPRETER_LOCK)) continue;
            inTurns += each.getValue().nanos;
            threads.add(each.getKey().setting().thread());
        }
        return inTurns == 0 ? 1 : 1 + (Math.max(2, threads.size()) - 1) * inTurns / running;
    }

    /**
     * Beside neighbours, the kernel makes up for a thread's wait on a peer with more of the processor later. So such waits set no limit,
     * and shrink with its work. They swallow as large a part of each pause too, and so count twice.
     */
    private static double ofNeighbours(List<Run> runs, SampledTime sampled) {
        Map<String, Double> running = new HashMap<>();
        Map<String, Double> occupied = new HashMap<>();
        sampled.byStack().forEach((stack, spent) -> {
            occupied.merge(stack.setting().thread(), spent.nanos, Double::sum);
            if (stack.isRunning()) running.merge(stack.setting().thread(), spent.nanos, Double::sum);
        });
        double runningNanos =
                running.values().stream().mapToDouble(nanos -> nanos).sum();
        double processorNanos = mean(runs, Reading::busyProcessors) * sampled.wallNanos;
        // The readings cover one host.
        boolean isRead =
                processorNanos > 0 && runs.stream().allMatch(run -> run.info().hosts() == 1);
        if (!isRead || runningNanos <= DISPLACED_RATIO * processorNanos) return 1;
        String busiest = Collections.max(running.entrySet(), Map.Entry.comparingByValue())
                .getKey();
        return Math.pow((sampled.wallNanos - sampled.pauseNanos / 2) / occupied.getOrDefault(busiest, runningNanos), 2);
    }

    /**
     * Waking a sleeping peer can cost more than a short request does. A server that really gets faster finds its peers awake
     * more often, so at best the system calls' time shrinks along with the rest.
     */
    private static double ofWakeUps(List<Run> runs, SampledTime sampled) {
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
        return outsideCalls > 0 ? all / outsideCalls : 1;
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
