package causal.analysis.estimation;

import causal.core.Experiment;
import causal.core.Latency;
import causal.core.Location;
import causal.core.LocationInfo;
import causal.core.Run;
import causal.core.Stack;
import causal.core.Tally;
import causal.core.Throughput;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Where the samples of some tallies fell: by stack, and by any target of an experiment. */
public final class SampledTime {
    /** The samples of one location. Other tools give counts alone, with no time. */
    public static final class Spent {
        long count;
        double nanos;
        private double soloNanos;
        private long waitingNanos;
        private long deviceNanos;

        public long count() {
            return count;
        }

        public double nanos() {
            return nanos;
        }

        /** Whether nearly all of them fell where one thread did all the work, and did not wait. */
        public boolean isSolo() {
            return soloNanos > MOSTLY * nanos;
        }

        public Stack.Activity activity() {
            if (nanos - waitingNanos - deviceNanos >= Math.max(waitingNanos, deviceNanos))
                return Stack.Activity.RUNNING;
            return waitingNanos >= deviceNanos ? Stack.Activity.WAITING : Stack.Activity.DEVICE;
        }
    }

    private static final int FEWEST_STEADY_TALLIES = 2;
    private static final double MOSTLY = 0.9;
    private static final double BUSY_ALONE = 0.85;
    private static final double BUSY_IN_COMPANY = 0.96;
    private static final Spent NOTHING = new Spent();

    private final Map<Location, Spent> spent = new HashMap<>();
    /** Every location that samples count for, with the function around it, or itself where that is unknown. */
    public final Map<Location, Location> functionOf = new LinkedHashMap<>();

    private final Map<Stack, Spent> byStack = new LinkedHashMap<>();
    /** The wide targets that have been asked about, which are kept up to date from then on. */
    private final Map<Location, Spent> wide = new HashMap<>();

    private final Map<Location, Set<Location>> members = new HashMap<>();
    private final Map<Integer, Tally.RankWork> ranks = new TreeMap<>();
    private double soloWallNanos;
    private final Spent total = new Spent();
    double wallNanos;
    double pauseNanos;
    private final Map<String, Double> requests = new HashMap<>();
    private final Map<String, Double> visits = new HashMap<>();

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

    double visitsAt(String point) {
        return visits.getOrDefault(point, 0.0);
    }

    public void add(Tally tally) {
        add(tally, 1);
    }

    private void add(Tally tally, double requestShare) {
        double visitShare = requestShare < 1 ? 1 - requestShare : 1;
        for (Throughput counted : tally.visits()) {
            requests.merge(counted.point(), requestShare * counted.visits(), Double::sum);
            visits.merge(counted.point(), visitShare * counted.visits(), Double::sum);
        }
        wallNanos += tally.wallNanos();
        pauseNanos += tally.pauseNanos();
        for (Tally.RankWork work : tally.ranks()) ranks.merge(work.rank(), work, Tally.RankWork::plus);
        boolean isSolo = tally.visits().isEmpty() && isSolo(tally);
        if (isSolo) soloWallNanos += tally.wallNanos();
        for (Tally.Samples samples : tally.samples()) {
            add(total, samples);
            Stack stack = samples.stack();
            Spent ofStack = byStack.computeIfAbsent(stack, key -> new Spent());
            add(ofStack, samples);
            if (isSolo && stack.isRunning()) ofStack.soloNanos += samples.nanos();
            wide.forEach((target, sum) -> {
                if (holds(target, stack)) add(sum, samples);
            });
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
        if (samples.stack().activity() == Stack.Activity.WAITING) sum.waitingNanos += samples.nanos();
        if (samples.stack().activity() == Stack.Activity.DEVICE) sum.deviceNanos += samples.nanos();
    }

    public Spent in(Location location) {
        return location.isWide() ? wide.computeIfAbsent(location, this::sum) : spent.getOrDefault(location, NOTHING);
    }

    private Spent sum(Location target) {
        var sum = new Spent();
        byStack.forEach((stack, each) -> {
            if (holds(target, stack)) add(sum, new Tally.Samples(stack, each.count, (long) each.nanos));
        });
        return sum;
    }

    public boolean holds(Location target, Stack stack) {
        return stack.isIn(target, members.getOrDefault(target, Set.of()));
    }

    boolean isMember(Location line, Location context) {
        Set<Location> all = members.getOrDefault(context, Set.of());
        return functionOf.containsKey(line) && (all.contains(line) || all.contains(functionOf.get(line)));
    }

    /** Says what a context consists of from now on. Other locations are ignored. */
    public void define(LocationInfo info) {
        if (info.location().kind() != Location.Kind.CONTEXT) return;
        members.put(info.location(), info.members());
        wide.remove(info.location());
    }

    public Map<Stack, Spent> byStack() {
        return Collections.unmodifiableMap(byStack);
    }

    /** In rising order. */
    public List<Tally.RankWork> ranks() {
        return List.copyOf(ranks.values());
    }

    public double wallNanos() {
        return wallNanos;
    }

    public double soloWallNanos() {
        return soloWallNanos;
    }

    /**
     * Whether one thread ran nearly all the time, and no other ran code in scope. Beside other code, such as a JIT
     * compiler or the far end of a pipe, it must hardly have stopped at all, or that code may set the pace.
     */
    public static boolean isSolo(Tally tally) {
        Map<String, Long> running = new HashMap<>();
        Map<String, Long> inScope = new HashMap<>();
        for (Tally.Samples samples : tally.samples()) {
            if (!samples.stack().isRunning()) continue;
            running.merge(samples.stack().setting().thread(), samples.nanos(), Long::sum);
            if (samples.stack().location() != null)
                inScope.merge(samples.stack().setting().thread(), samples.nanos(), Long::sum);
        }
        long all = running.values().stream().mapToLong(nanos -> nanos).sum();
        long allInScope = inScope.values().stream().mapToLong(nanos -> nanos).sum();
        return inScope.entrySet().stream().anyMatch(thread -> {
            long own = running.getOrDefault(thread.getKey(), 0L);
            return !thread.getKey().isEmpty()
                    && thread.getValue() > MOSTLY * allInScope
                    && own > (own > MOSTLY * all ? BUSY_ALONE : BUSY_IN_COMPANY) * tally.wallNanos();
        });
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
