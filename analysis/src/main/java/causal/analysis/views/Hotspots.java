package causal.analysis.views;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.summingDouble;

import causal.analysis.estimation.Roles;
import causal.core.Location;
import causal.core.Profile;
import causal.core.Run;
import causal.core.Stack;
import causal.core.Tally;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Where the time went, as an ordinary profiler would tell it. */
public final class Hotspots {
    private static final int COMMON_CALLERS = 5;

    /** Something and its part of a whole, from 0 to 1. */
    public record Share<T>(T of, double share) {}

    private final Map<Stack, Double> nanosByStack = new HashMap<>();
    private final Map<Location, List<Stack>> stacksByLocation = new HashMap<>();
    private double totalNanos;

    Hotspots(Profile profile) {
        for (Run run : profile.runs()) {
            for (Tally tally : run.tallies()) {
                tally.samples().forEach(samples -> add(samples.stack(), (double) samples.nanos()));
            }
        }
    }

    private void add(Stack stack, double nanos) {
        if (nanos <= 0) return;
        Location location = stack.location();
        if (location != null && !nanosByStack.containsKey(stack)) {
            stacksByLocation.computeIfAbsent(location, any -> new ArrayList<>()).add(stack);
        }
        nanosByStack.merge(stack, nanos, Double::sum);
        totalNanos += nanos;
    }

    public Map<Stack, Double> nanosByStack() {
        return Collections.unmodifiableMap(nanosByStack);
    }

    public boolean isEmpty() {
        return nanosByStack.isEmpty();
    }

    double runningShareUnder(String lock) {
        double running = 0;
        double under = 0;
        for (Map.Entry<Stack, Double> each : nanosByStack.entrySet()) {
            if (!each.getKey().isRunning()) continue;
            running += each.getValue();
            if (each.getKey().setting().lock().equals(lock)) under += each.getValue();
        }
        return under == 0 ? 0 : under / running;
    }

    double nanosIn(Location location) {
        return stacksAt(location).stream().mapToDouble(this::nanosOf).sum();
    }

    /** Every sampled location with its share of all samples, the hottest first. */
    public List<Share<Location>> hottest() {
        return stacksByLocation.keySet().stream()
                .map(location -> new Share<>(location, nanosIn(location) / totalNanos))
                .sorted(Comparator.comparingDouble((Share<Location> hot) -> -hot.share())
                        .thenComparing(hot -> hot.of().name()))
                .toList();
    }

    /** Who most often called the function around the location, as shares of the location's samples. */
    public List<Share<String>> callers(Location location) {
        double nanos = nanosIn(location);
        return stacksAt(location).stream()
                .collect(groupingBy(Hotspots::callerOf, summingDouble(this::nanosOf)))
                .entrySet()
                .stream()
                .filter(caller -> !caller.getKey().isEmpty())
                .map(caller -> new Share<>(caller.getKey(), caller.getValue() / nanos))
                .sorted(Comparator.comparingDouble((Share<String> caller) -> -caller.share())
                        .thenComparing(Share::of, Comparator.naturalOrder()))
                .limit(COMMON_CALLERS)
                .toList();
    }

    @Nullable
    Location functionAround(Location location) {
        List<Stack> stacks = stacksAt(location);
        return stacks.isEmpty() ? null : stacks.get(0).function();
    }

    private List<Stack> stacksAt(Location location) {
        return stacksByLocation.getOrDefault(location, List.of());
    }

    private double nanosOf(Stack stack) {
        return nanosByStack.getOrDefault(stack, 0.0);
    }

    private static String callerOf(Stack stack) {
        Location function = stack.function();
        if (!stack.caller().isEmpty() || function == null) return stack.caller();
        int depth = stack.frames().lastIndexOf(function.name());
        String frame = depth > 0 ? stack.frames().get(depth - 1) : "";
        return Roles.isStartup(frame) ? "" : frame;
    }
}
