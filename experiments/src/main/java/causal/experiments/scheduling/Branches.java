package causal.experiments.scheduling;

import causal.analysis.estimation.ParallelRegions;
import causal.analysis.estimation.Roles;
import causal.analysis.estimation.SampledTime;
import causal.core.Location;
import causal.core.Stack;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** Picks the subtrees and locks with which to check the contexts: the largest that cut across one. */
final class Branches {
    private static final int MOST_SUBTREES = 4;
    private static final int MOST_LOCKS = 2;
    /** Shares of all the running time. */
    private static final double SMALLEST = 0.1;

    private static final double LARGEST = 0.88;
    private static final double ALIKE = 0.9;
    private static final int CONSIDERED = 40;

    private Branches() {}

    static List<Location> of(SampledTime sampled, List<Set<Location>> contexts) {
        Map<Location, Double> nanosIn = new LinkedHashMap<>();
        Map<Stack, Double> running = new LinkedHashMap<>();
        Set<String> openers = new HashSet<>();
        sampled.byStack().forEach((stack, spent) -> {
            if (stack.location() == null || !stack.isRunning()) return;
            running.put(stack, spent.nanos());
            int own = stack.function() == null
                    ? -1
                    : stack.frames().lastIndexOf(stack.function().name());
            // The shim would find these functions only on the thread that opens the region.
            openers.addAll(stack.frames().subList(0, Math.max(0, ParallelRegions.depthIn(stack))));
            stack.frames().subList(0, own + 1).stream()
                    .distinct()
                    .forEach(frame ->
                            nanosIn.merge(Location.of(Location.Kind.SUBTREE, frame), spent.nanos(), Double::sum));
            if (!stack.setting().lock().isEmpty())
                nanosIn.merge(Location.of(Location.Kind.LOCK, stack.setting().lock()), spent.nanos(), Double::sum);
        });
        nanosIn.keySet().removeIf(branch -> openers.contains(branch.name()));
        double total = nanosWhere(running, stack -> true);
        List<Location> largestFirst = nanosIn.entrySet().stream()
                .filter(entry -> entry.getValue() > SMALLEST * total
                        && entry.getValue() < LARGEST * total
                        && !Roles.isStartup(entry.getKey().name()))
                .sorted(Comparator.comparingDouble(entry -> -entry.getValue()))
                .limit(CONSIDERED)
                .map(Map.Entry::getKey)
                .toList();
        List<Location> chosen = new ArrayList<>();
        for (Location branch : largestFirst) {
            List<Location> rivals = chosen.stream()
                    .filter(other -> other.kind() == branch.kind())
                    .toList();
            if (rivals.size() == (branch.kind() == Location.Kind.LOCK ? MOST_LOCKS : MOST_SUBTREES)) continue;
            Map<Stack, Double> inside = new LinkedHashMap<>(running);
            inside.keySet().removeIf(stack -> !sampled.holds(branch, stack));
            double nanos = nanosWhere(inside, stack -> true);
            boolean overlaps =
                    2 * nanosWhere(inside, stack -> rivals.stream().anyMatch(other -> sampled.holds(other, stack)))
                            > nanos;
            boolean isAContext = contexts.stream()
                    .anyMatch(lines -> nanosWhere(inside, stack -> lines.contains(stack.location()))
                            > ALIKE * Math.max(nanos, nanosWhere(running, stack -> lines.contains(stack.location()))));
            if (!overlaps && !isAContext) chosen.add(branch);
        }
        return chosen;
    }

    private static double nanosWhere(Map<Stack, Double> stacks, Predicate<Stack> isWanted) {
        return stacks.entrySet().stream()
                .filter(entry -> isWanted.test(entry.getKey()))
                .mapToDouble(Map.Entry::getValue)
                .sum();
    }
}
