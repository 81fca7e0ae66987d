package causal.analysis.verdicts;

import causal.analysis.estimation.Estimate;
import causal.core.Location;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The outcome of several changes at once.
 *
 * @param changes by how many percent each location gets faster
 * @param gain null where the profile cannot tell
 * @param nextLimit the thread or the lock that would then be busiest; null if the profile does not name threads
 * @param nextLine the location with most of that one's time
 */
public record WhatIf(
        Map<Location, Integer> changes,
        @Nullable Estimate gain,
        @Nullable Location nextLimit,
        @Nullable Location nextLine) {
    /** A lock is held by threads that are at least as busy, so it needs a head start to be named. */
    private static final double LOCK_FAVOUR = 1.1;

    public static WhatIf of(Gains gains, Map<Location, Integer> changes) {
        Map<Slice, Double> left = new LinkedHashMap<>();
        changes.forEach((location, percent) -> {
            for (Slice slice : gains.rows(location.kind()).getOrDefault(location, List.of()))
                left.merge(slice, 1 - percent / 100.0, (one, other) -> one * other);
        });
        left.values().removeIf(part -> part == 1);
        Sum sum = gains.derivation.of(List.copyOf(left.keySet()), slice -> 1 - left.getOrDefault(slice, 1.0), null);

        Map<Location, Map<Location, Double>> loads = new LinkedHashMap<>();
        for (Slice slice : gains.slices) {
            Lane lane = slice.lane;
            if (lane.role().isEmpty()
                    || !(slice.stack.isRunning() || (slice.home != null && slice.home.finding.pays()))) continue;
            double nanos = slice.nanos * left.getOrDefault(slice, 1.0);
            add(
                    loads,
                    Location.of(Location.Kind.THREAD, lane.role()),
                    slice.line,
                    nanos / gains.roles.threadsIn(lane.role()));
            if (!lane.lock().isEmpty())
                add(loads, Location.of(Location.Kind.LOCK, lane.lock()), slice.line, LOCK_FAVOUR * nanos);
        }
        var busiest = loads.entrySet().stream()
                .max(Comparator.comparingDouble(load -> load.getValue().values().stream()
                        .mapToDouble(nanos -> nanos)
                        .sum()));
        return new WhatIf(
                changes,
                sum.hasFigure() || left.isEmpty() ? sum.at(100) : null,
                busiest.map(Map.Entry::getKey).orElse(null),
                busiest.map(load -> Collections.max(load.getValue().entrySet(), Map.Entry.comparingByValue())
                                .getKey())
                        .orElse(null));
    }

    private static void add(Map<Location, Map<Location, Double>> loads, Location limit, Location line, double nanos) {
        loads.computeIfAbsent(limit, first -> new LinkedHashMap<>()).merge(line, nanos, Double::sum);
    }
}
