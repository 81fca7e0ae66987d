package causal.analysis.estimation;

import causal.core.Experiment;
import causal.core.Latency;
import causal.core.Location;
import causal.core.Run;
import causal.core.Stack;
import causal.core.Tally;
import causal.core.Throughput;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Where the samples of some tallies fell: by location, by enclosing function and by call site. */
public final class SampledTime {
    /** The samples of one location. Other tools give counts alone, with no time. */
    public static final class Spent {
        long count;
        double nanos;
        private final Map<Stack.Activity, Long> byActivity = new EnumMap<>(Stack.Activity.class);

        public Stack.Activity activity() {
            return byActivity.entrySet().stream()
                    .max(Map.Entry.comparingByValue())
                    .map(Map.Entry::getKey)
                    .orElse(Stack.Activity.RUNNING);
        }
    }

    private static final int FEWEST_STEADY_TALLIES = 2;
    private static final Spent NOTHING = new Spent();

    private final Map<Location, Spent> spent = new HashMap<>();
    /** Every location that samples count for, with the function around it, or itself where that is unknown. */
    public final Map<Location, Location> functionOf = new LinkedHashMap<>();

    private final Spent total = new Spent();
    double wallNanos;
    double pauseNanos;
    private final Map<String, Double> requests = new HashMap<>();

    public static SampledTime ofAll(List<Run> runs) {
        var time = new SampledTime();
        for (Run run : runs) run.tallies().forEach(tally -> time.add(tally));
        return time;
    }

    /**
     * From each run's first visit to its last: start-up and shut-down are no part of a rate or a latency. The time before
     * the first experiment goes too, if enough is left, since the program and the profiler are then warming up.
     */
    static SampledTime whileVisited(List<Run> runs, String point) {
        var time = new SampledTime();
        for (Run run : runs) {
            List<Tally> tallies = run.tallies();
            int[] visited = IntStream.range(0, tallies.size())
                    .filter(at -> visits(tallies.get(at), point) > 0)
                    .toArray();
            if (visited.length == 0) continue;
            long beginNanos =
                    run.experiments().isEmpty() ? 0 : run.experiments().get(0).startNanos();
            int[] steady = Arrays.stream(visited)
                    .skip(1)
                    .filter(at -> tallies.get(at).startNanos() >= beginNanos)
                    .toArray();
            int first = steady.length >= FEWEST_STEADY_TALLIES ? steady[0] : visited[0];
            double requestShare = requestShare(run, point);
            for (Tally tally : tallies.subList(first, visited[visited.length - 1] + 1)) time.add(tally, requestShare);
        }
        return time;
    }

    /**
     * A throughput point and a latency point may have one name, as after {@code --progress f --latency f}. A tally
     * counts by name, so it holds their sum; the experiments keep them apart.
     */
    private static double requestShare(Run run, String point) {
        double requests = 0;
        double visits = 0;
        for (Experiment experiment : run.experiments()) {
            for (Latency counted : experiment.latencies()) {
                if (counted.point().equals(point)) requests += counted.departures();
            }
            for (Throughput counted : experiment.throughputs()) {
                if (counted.point().equals(point)) visits += counted.visits();
            }
        }
        return visits == 0 ? 1 : requests / (requests + visits);
    }

    private static long visits(Tally tally, String point) {
        long visits = 0;
        for (Throughput counted : tally.visits()) {
            if (counted.point().equals(point)) visits += counted.visits();
        }
        return visits;
    }

    /** Those of a latency point that ended in the tallies. */
    double requestsAt(String point) {
        return requests.getOrDefault(point, 0.0);
    }

    public void add(Tally tally) {
        add(tally, 1);
    }

    private void add(Tally tally, double requestShare) {
        for (Throughput counted : tally.visits())
            requests.merge(counted.point(), requestShare * counted.visits(), Double::sum);
        wallNanos += tally.wallNanos();
        pauseNanos += tally.pauseNanos();
        for (Tally.Samples samples : tally.samples()) {
            add(total, samples);
            Stack stack = samples.stack();
            Location location = stack.location();
            if (location == null) continue;
            Location function = stack.function() == null ? location : stack.function();
            functionOf.putIfAbsent(location, function);
            add(location, samples);
            if (!function.equals(location)) add(function, samples);
        }
    }

    private void add(Location location, Tally.Samples samples) {
        add(spent.computeIfAbsent(location, key -> new Spent()), samples);
        String caller = samples.stack().caller();
        if (!caller.isEmpty()) add(spent.computeIfAbsent(location.calledFrom(caller), key -> new Spent()), samples);
    }

    private static void add(Spent sum, Tally.Samples samples) {
        sum.count += samples.count();
        sum.nanos += samples.nanos();
        sum.byActivity.merge(samples.stack().activity(), samples.nanos(), Long::sum);
    }

    public Spent in(Location location) {
        return spent.getOrDefault(location, NOTHING);
    }

    public double shareOf(Location location) {
        if (total.nanos > 0) return in(location).nanos / total.nanos;
        return total.count > 0 ? (double) in(location).count / total.count : 0;
    }

    /** Whether this is a function that was tried only to judge its lines together. */
    public boolean encloses(Location location) {
        return spent.containsKey(location) && !location.isCallSite() && !functionOf.containsKey(location);
    }
}
