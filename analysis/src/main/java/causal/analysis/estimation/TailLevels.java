package causal.analysis.estimation;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Measures gains in the 99th percentile. One window says little of it: most miss the pause that sets it, and the mean of
 * their percentiles is not the percentile of all. So a location's windows are pooled by speedup, and compared with the
 * baselines around them.
 */
final class TailLevels {
    /** So many pairs to either side lend their baselines. */
    private static final int NEIGHBOURS = 4;

    private static final int FEWEST_SLOW_REQUESTS = 5;
    private static final int FEWEST_WINDOWS = 3;
    /** Windows that all miss the slow requests by luck show a huge gain with no scatter. Past this chance, it is all error. */
    private static final double CHANCE_OF_MISSING_ALL = 0.001;
    /** A shorter window had too short a lead-in: its slow requests began under another plan. */
    private static final double SHORTEST_IN_LATENCIES = 3;

    private static final double LEAST_ERROR = 0.01;

    private record Pooled(Level level, Map<Tail.Window, Double> baselines, double ownError, double baselineError) {}

    private final NavigableMap<Long, List<Tail.Window>> baselines;
    private final Level baselineLevel = new Level(0);
    /** Over all the baselines; 0 without any. */
    final double usualNanos;

    TailLevels(List<Tail.Window> all) {
        baselines = all.stream().collect(Collectors.groupingBy(Tail.Window::block, TreeMap::new, Collectors.toList()));
        var pooled = new Distribution();
        all.forEach(window -> pooled.add(window.histogram(), 1));
        usualNanos = pooled.exceededBy(Distribution.TAIL);
        baselineLevel.experiments = all.size();
    }

    /** A speedup with too few slow requests is left out. */
    Measurements measure(List<Tail.Window> windows) {
        List<Pooled> kept = new ArrayList<>();
        windows.stream()
                .filter(this::isLongEnough)
                .collect(Collectors.groupingBy(Tail.Window::speedupPercent, TreeMap::new, Collectors.toList()))
                .forEach((speedup, own) -> addLevel(kept, speedup, own));
        double[][] covariance = new double[kept.size()][kept.size()];
        int freedom = 0;
        for (int row = 0; row < kept.size(); row++) {
            Pooled one = kept.get(row);
            for (int column = 0; column < kept.size(); column++) {
                Pooled other = kept.get(column);
                double correlation = overlap(one, other) / Math.sqrt(overlap(one, one) * overlap(other, other));
                covariance[row][column] = correlation * one.baselineError * other.baselineError;
            }
            covariance[row][row] += one.ownError * one.ownError;
            freedom += one.level.experiments - 1;
        }
        return new Measurements(
                baselineLevel,
                kept.stream().map(Pooled::level).toList(),
                covariance,
                new Scatter(freedom, freedom),
                0,
                0);
    }

    /** Requests that follow one another need no lead-in, since a window opens as one ends. */
    private boolean isLongEnough(Tail.Window window) {
        return window.wallNanos() >= SHORTEST_IN_LATENCIES * usualNanos
                || (usualNanos * window.requests() <= 2 * window.wallNanos() && window.requests() > 0);
    }

    private void addLevel(List<Pooled> kept, int speedupPercent, List<Tail.Window> windows) {
        double requests = windows.stream().mapToLong(Tail.Window::requests).sum();
        if (windows.size() < FEWEST_WINDOWS || requests * Distribution.TAIL < FEWEST_SLOW_REQUESTS) return;
        var own = new IdentityHashMap<Tail.Window, Double>();
        var around = new IdentityHashMap<Tail.Window, Double>();
        for (Tail.Window window : windows) {
            own.put(window, 1.0);
            for (List<Tail.Window> near : baselines
                    .subMap(window.block() - NEIGHBOURS, true, window.block() + NEIGHBOURS, true)
                    .values()) near.forEach(baseline -> around.merge(baseline, 1.0, Double::sum));
        }
        if (around.keySet().stream().mapToLong(Tail.Window::requests).sum() * Distribution.TAIL < FEWEST_SLOW_REQUESTS)
            return;
        var usual = new Tail(around);
        var tried = new Tail(own);
        double ownError = Math.hypot(tried.error(usual.burstiness, usual.nanos), LEAST_ERROR * usual.nanos);
        double luck = usual.chanceOfNoneAbove((usual.nanos + tried.nanos) / 2, requests);
        if (luck > CHANCE_OF_MISSING_ALL) ownError = Math.max(ownError, usual.nanos - tried.nanos);
        double baselineError = usual.error(1, tried.nanos) * tried.nanos / usual.nanos;
        var level = new Level(speedupPercent);
        level.add(requests * (usual.nanos - tried.nanos), requests * usual.nanos, requests * usual.nanos);
        level.experiments = windows.size();
        kept.add(new Pooled(level, around, requests * ownError, requests * baselineError));
    }

    private static double overlap(Pooled one, Pooled other) {
        double sum = 0;
        for (var entry : one.baselines.entrySet())
            sum += entry.getValue()
                    * other.baselines.getOrDefault(entry.getKey(), 0.0)
                    * entry.getKey().requests();
        return sum;
    }
}
