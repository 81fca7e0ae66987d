package causal.experiments.scheduling;

import causal.analysis.estimation.Roles;
import causal.analysis.estimation.SampledTime;
import causal.core.Location;
import causal.core.Stack;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/**
 * Sorts the sampled lines into contexts: sets of lines that run on the same threads, under the same lock and between
 * the same waits. A line that several roles run is in one context for all of them, since a change to it helps them all.
 */
final class FirstGuess {
    /** A line with fewer samples goes with its function. */
    private static final int TELLING_SAMPLES = 12;

    private static final double NEARLY_ALL = 0.85;
    private static final double MOST = 0.6;
    /** Shares of the run's time, below which a context is not worth the experiments that tell it from its neighbour. */
    private static final double SMALLEST_STRETCH = 0.1;

    private static final double SMALLEST_LOCK = 0.04;
    private static final double SMALLEST_CONTEXT = 0.005;
    private static final int MOST_CONTEXTS = 8;

    /** @param splits those of the disagreeing targets in which it lies */
    private record Key(boolean runs, String role, List<Location> splits, String lock, String wokeAt) {}

    /** Where one line's or one function's time went. */
    private static final class Habits {
        final Map<String, Double> roles = new HashMap<>();
        final Map<String, Double> locks = new HashMap<>();
        final Map<String, Double> wakings = new HashMap<>();
        final Map<Location, Double> splits = new LinkedHashMap<>();
        double nanos;
        double runningNanos;
        long samples;

        Key key() {
            List<Location> within = splits.keySet().stream()
                    .filter(split -> splits.getOrDefault(split, 0.0) > MOST * nanos)
                    .toList();
            return new Key(
                    2 * runningNanos > nanos,
                    usual(roles, NEARLY_ALL),
                    within,
                    usual(locks, MOST),
                    usual(wakings, NEARLY_ALL));
        }

        private String usual(Map<String, Double> times, double share) {
            return times.entrySet().stream()
                    .filter(entry -> entry.getValue() > share * nanos)
                    .map(Map.Entry::getKey)
                    .findAny()
                    .orElse("");
        }
    }

    private final Map<Location, Habits> lines = new LinkedHashMap<>();
    private final Map<Location, Habits> functions = new HashMap<>();
    private final SampledTime sampled;

    /** Each of the splits has been measured to be worth something else than the code around it. */
    FirstGuess(SampledTime sampled, Collection<Location> splits) {
        this.sampled = sampled;
        var roles = new Roles(sampled);
        // The first samples come before the shim knows any line, and so cannot say where their thread woke.
        Map<String, String> firstWakings = new HashMap<>();
        for (Stack stack : sampled.byStack().keySet()) {
            if (!stack.setting().wokeAt().isEmpty())
                firstWakings.putIfAbsent(roles.of(stack), stack.setting().wokeAt());
        }
        sampled.byStack().forEach((stack, spent) -> {
            if (stack.location() == null) return;
            for (Habits habits : List.of(
                    lines.computeIfAbsent(stack.location(), first -> new Habits()),
                    functions.computeIfAbsent(functionOf(stack.location()), first -> new Habits()))) {
                double nanos = spent.nanos();
                habits.nanos += nanos;
                habits.samples += spent.count();
                habits.runningNanos += stack.isRunning() ? nanos : 0;
                habits.roles.merge(roles.of(stack), nanos, Double::sum);
                habits.locks.merge(stack.setting().lock(), nanos, Double::sum);
                habits.wakings.merge(
                        stack.setting().wokeAt().isEmpty()
                                ? firstWakings.getOrDefault(roles.of(stack), "")
                                : stack.setting().wokeAt(),
                        nanos,
                        Double::sum);
                for (Location split : splits)
                    habits.splits.merge(split, sampled.holds(split, stack) ? nanos : 0, Double::sum);
            }
        });
    }

    private Location functionOf(Location line) {
        return sampled.functionOf.getOrDefault(line, line);
    }

    /** The lines of each, with the largest first and those that only wait last. */
    List<Set<Location>> contexts() {
        Map<Key, Set<Location>> groups = new LinkedHashMap<>();
        lines.forEach((line, own) -> {
            Key key = own.key();
            Key around = functions.getOrDefault(functionOf(line), own).key();
            groups.computeIfAbsent(
                            own.samples < TELLING_SAMPLES && key.runs && around.runs ? around : key,
                            first -> new LinkedHashSet<>())
                    .add(line);
        });
        mergeSmall(groups, SMALLEST_STRETCH, key -> new Key(key.runs, key.role, key.splits, key.lock, ""));
        mergeSmall(groups, SMALLEST_LOCK, key -> new Key(key.runs, key.role, key.splits, "", ""));
        return groups.entrySet().stream()
                .filter(group -> nanosOf(group.getValue()) > SMALLEST_CONTEXT * sampled.wallNanos())
                .sorted(Comparator.comparing((Map.Entry<Key, Set<Location>> group) -> !group.getKey().runs)
                        .thenComparingDouble(group -> -nanosOf(group.getValue())))
                .limit(MOST_CONTEXTS)
                .map(Map.Entry::getValue)
                .toList();
    }

    /** A small group joins the largest one that differs from it only in what {@code coarser} forgets. */
    private void mergeSmall(Map<Key, Set<Location>> groups, double smallest, UnaryOperator<Key> coarser) {
        for (List<Key> kin :
                groups.keySet().stream().collect(Collectors.groupingBy(coarser)).values()) {
            List<Key> small = kin.stream()
                    .filter(key -> nanosOf(groups.getOrDefault(key, Set.of())) < smallest * sampled.wallNanos())
                    .toList();
            if (small.isEmpty()) continue;
            Set<Location> rest = new LinkedHashSet<>();
            small.forEach(key -> rest.addAll(groups.remove(key)));
            Key host = nanosOf(rest) >= smallest * sampled.wallNanos()
                    ? coarser.apply(kin.get(0))
                    : kin.stream()
                            .filter(groups::containsKey)
                            .max(Comparator.comparingDouble(key -> nanosOf(groups.getOrDefault(key, Set.of()))))
                            .orElse(coarser.apply(kin.get(0)));
            groups.computeIfAbsent(host, first -> new LinkedHashSet<>()).addAll(rest);
        }
    }

    double nanosOf(Collection<Location> some) {
        return some.stream().mapToDouble(line -> sampled.in(line).nanos()).sum();
    }

    /** A function stands for its lines where all are in the context, so that those not yet sampled count too. */
    Set<Location> membersOf(Set<Location> context) {
        Set<Location> divided = lines.keySet().stream()
                .filter(line -> !context.contains(line))
                .map(this::functionOf)
                .collect(Collectors.toSet());
        return context.stream()
                .map(line -> divided.contains(functionOf(line)) ? line : functionOf(line))
                .collect(Collectors.toUnmodifiableSet());
    }

    /** The time that a context and some earlier members have in common, as a share of the time that either has. */
    double likeness(Set<Location> context, Set<Location> members) {
        List<Location> earlier = lines.keySet().stream()
                .filter(line -> members.contains(line) || members.contains(functionOf(line)))
                .toList();
        double common = nanosOf(earlier.stream().filter(context::contains).toList());
        return common / (nanosOf(context) + nanosOf(earlier) - common);
    }
}
