package causal.core.format;

import causal.core.Experiment;
import causal.core.Health;
import causal.core.Instrument;
import causal.core.Latency;
import causal.core.Location;
import causal.core.LocationInfo;
import causal.core.RunInfo;
import causal.core.Stack;
import causal.core.Tally;
import causal.core.Throughput;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One run of another tool, which tells neither its build nor its stacks. */
final class ImportedRun {
    /** Both Coz and AMD's tool sample once a millisecond. */
    private static final long PERIOD_NANOS = 1_000_000;

    private static final Pattern FILE_AND_LINE = Pattern.compile("(?s)(.*[^:]):(\\d{1,9})");

    private final Map<String, Location> byName = new HashMap<>();
    private final Map<Location, LocationInfo> locations = new HashMap<>();
    private final List<Experiment> experiments = new ArrayList<>();
    private final Map<Stack, Long> samples = new LinkedHashMap<>();
    private final Map<Stack, Long> block = new LinkedHashMap<>();
    private final Pool pool;
    private long runtimeNanos;
    private long elapsedNanos;

    ImportedRun(Pool pool) {
        this.pool = pool;
    }

    /** A line where the name ends in a line number, else a function. */
    Location location(String name) {
        return byName.computeIfAbsent(name, key -> {
            Matcher parts = FILE_AND_LINE.matcher(name);
            return parts.matches()
                    ? describe(
                            new Location(Location.Kind.LINE, name, ""),
                            parts.group(1),
                            Integer.parseInt(parts.group(2)),
                            "")
                    : pool.share(Location.function(name));
        });
    }

    Location describe(Location location, String file, int line, String function) {
        Location shared = pool.share(location);
        locations.computeIfAbsent(shared, key -> pool.share(new LocationInfo(shared, file, line, function, "", "")));
        return shared;
    }

    void experiment(
            Location location,
            int speedupPercent,
            long durationNanos,
            long pauseNanos,
            long selectedSamples,
            List<Throughput> throughputs,
            List<Latency> latencies) {
        Limits.checkExperiments(experiments.size() + 1L);
        long wallNanos = durationNanos + pauseNanos;
        experiments.add(new Experiment(
                location,
                Instrument.changing(speedupPercent),
                Experiment.Stage.RANDOM,
                0,
                elapsedNanos,
                wallNanos,
                pauseNanos,
                selectedSamples,
                0,
                pool.visits(throughputs),
                latencies,
                Health.UNKNOWN,
                Experiment.Remote.NONE));
        elapsedNanos = Tallies.sum(elapsedNanos, wallNanos);
    }

    /** Starts a block of samples. Coz's blocks are cumulative, and the last one may be cut short. */
    void runtime(long nanos) {
        runtimeNanos = Math.max(runtimeNanos, nanos);
        block.forEach((stack, count) -> samples.merge(stack, count, Math::max));
        block.clear();
    }

    /** The function is empty when unknown. */
    void samples(Location location, String function, long count) {
        String around = location.kind() == Location.Kind.FUNCTION ? location.name() : function;
        var stack = new Stack(
                List.of(around.isEmpty() ? location.name() : around),
                location,
                around.isEmpty() ? null : pool.share(Location.function(around)),
                "",
                Stack.Activity.RUNNING);
        block.merge(pool.share(stack), count, Tallies::sum);
    }

    void finish(String id, long startNanos, ProfileBuilder profile) {
        runtime(0);
        boolean functions = !experiments.isEmpty()
                && experiments.stream().allMatch(e -> e.location().kind() == Location.Kind.FUNCTION);
        Location.Kind mode = functions ? Location.Kind.FUNCTION : Location.Kind.LINE;
        RunSink sink =
                profile.begin(new RunInfo(id, startNanos, List.of(), "", "", mode, "", PERIOD_NANOS, 0, false, 1));
        locations.values().forEach(sink::describe);
        experiments.forEach(sink::experiment);
        if (samples.isEmpty()) return;
        var rows = new ArrayList<Tally.Samples>();
        samples.forEach((stack, count) -> rows.add(new Tally.Samples(stack, count, nanosOf(count))));
        sink.tally(new Tally(0, runtimeNanos > 0 ? runtimeNanos : elapsedNanos, 0, List.of(), rows));
    }

    private static long nanosOf(long count) {
        return Math.min(count, Long.MAX_VALUE / PERIOD_NANOS) * PERIOD_NANOS;
    }
}
