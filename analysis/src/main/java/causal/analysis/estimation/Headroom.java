package causal.analysis.estimation;

import causal.core.Location;
import causal.core.Stack;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Predicate;

/**
 * Finds the limit behind a deep queue without waiting for the queue to fill. A thread that other threads feed, and that is
 * busy for a share u of the time, can take only so much more: no change elsewhere gains more than 1 - u.
 */
public final class Headroom {
    private static final double LEAST_BUSY = 0.4;
    /** A thread that never rests may be running freely, whatever the visits. */
    private static final double MOST_BUSY = 0.97;
    /** Less than this part of a thread's time is too little to go by. */
    private static final double NOTABLE_PART = 0.1;
    /** One that sleeps or waits for something outside has a pace of its own. */
    private static final double MOST_WAITING = 0.03;
    /** Work that another role does too may move there. */
    private static final double OWN_SHARE = 0.98;
    /** Threads of one name share eight labels, so a larger pool cannot be counted. */
    private static final int MOST_THREADS = 4;

    /** A role, and the stacks that only it can run. */
    private record Fed(int threads, Map<Stack, Double> nanos) {}

    /** A role's shares of the time. {@code woken} is what came after a first wait for another thread. */
    private record Load(int threads, Map<Stack, Double> nanos, double running, double waiting, double woken) {
        /** It hardly rests, and first had to wait well into the run. */
        boolean hasFilledAQueue() {
            return running > 1 - NOTABLE_PART && woken > NOTABLE_PART * running && woken < (1 - NOTABLE_PART) * running;
        }

        /** The experiments' pauses can give a consumer such a backlog that it is hardly seen to wait. */
        boolean isFed(boolean hasAQueueFilled) {
            boolean isWoken = running < MOST_BUSY && woken > NOTABLE_PART * running;
            return running > LEAST_BUSY && waiting < MOST_WAITING && (isWoken || hasAQueueFilled);
        }
    }

    private final Estimator estimator;
    private final List<Fed> fed = new ArrayList<>();

    public Headroom(Estimator estimator, Roles roles) {
        this.estimator = estimator;
        if (!estimator.evidence.gauge.isThroughput()
                || estimator.evidence.gauge.metric().isRunTime()) return;
        Map<String, Map<Stack, Double>> byRole = new HashMap<>();
        estimator
                .sampled
                .byStack()
                .forEach((stack, spent) -> byRole.computeIfAbsent(roles.of(stack), role -> new HashMap<>())
                        .put(stack, spent.nanos()));
        List<Load> loads = byRole.entrySet().stream()
                .filter(role -> roles.threadsIn(role.getKey()) > 0)
                .map(role -> load(role.getValue(), roles.threadsIn(role.getKey())))
                .toList();
        long filled = loads.stream().filter(Load::hasFilledAQueue).count();
        for (Load load : loads) {
            boolean hasAnotherFilled = filled > (load.hasFilledAQueue() ? 1 : 0);
            if (load.threads <= MOST_THREADS && load.isFed(hasAnotherFilled))
                fed.add(new Fed(load.threads, own(load.nanos)));
        }
    }

    private Load load(Map<Stack, Double> stacks, int threads) {
        double running = 0;
        double waiting = 0;
        double woken = 0;
        for (var each : stacks.entrySet()) {
            double share = estimator.shareOf(each.getValue()) / threads;
            if (each.getKey().isRunning()) running += share;
            else waiting += share;
            if (!each.getKey().setting().wokeAt().isEmpty()) woken += share;
        }
        return new Load(threads, stacks, running, waiting, woken);
    }

    private Map<Stack, Double> own(Map<Stack, Double> stacks) {
        Map<Location, Double> byLine = new HashMap<>();
        stacks.forEach((stack, nanos) -> {
            if (stack.location() != null) byLine.merge(stack.location(), nanos, Double::sum);
        });
        Map<Stack, Double> own = new HashMap<>(stacks);
        own.keySet()
                .removeIf(stack -> stack.location() == null
                        || byLine.getOrDefault(stack.location(), 0.0)
                                < OWN_SHARE
                                        * estimator.sampled.in(stack.location()).nanos());
        return own;
    }

    /** The most that a target can gain, in percent, at each speedup in percent. */
    public DoubleUnaryOperator mostFor(Location target) {
        DoubleUnaryOperator most = percent -> 100;
        for (Fed role : fed) {
            double busy = shareOf(role, stack -> true);
            double inTarget = shareOf(role, stack -> estimator.sampled.holds(target, stack));
            DoubleUnaryOperator others = most;
            most = percent -> Math.min(others.applyAsDouble(percent), 100 * Math.max(0, 1 - busy) + percent * inTarget);
        }
        return most;
    }

    private double shareOf(Fed role, Predicate<Stack> isWanted) {
        return estimator.shareOf(role.nanos.entrySet().stream()
                        .filter(each -> isWanted.test(each.getKey()))
                        .mapToDouble(Map.Entry::getValue)
                        .sum())
                / role.threads;
    }
}
