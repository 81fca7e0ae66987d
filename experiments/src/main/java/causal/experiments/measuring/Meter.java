package causal.experiments.measuring;

import causal.core.Experiment;
import causal.core.Health;
import causal.core.Latency;
import causal.core.Throughput;
import causal.experiments.protocol.Point;
import causal.experiments.protocol.SharedMemory;
import causal.experiments.protocol.VirtualClock;
import causal.experiments.sampling.Collector;
import causal.experiments.scheduling.Trial;
import causal.experiments.system.MachineMonitor;
import causal.shim.Layout;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/** Reads the shared counters at both ends of one window. */
final class Meter implements Subject.Window {
    /** A reading that took longer was interrupted, and its counts do not belong to its time. */
    private static final long STEADY_READING_NANOS = 100_000;

    private static final int TRIES = 3;
    private static final long WATCH_NANOS = 2_000_000;

    private final class Mark {
        final long now = System.nanoTime();
        final long pauseNanos = clock.pauseNanos(now);
        final long[] visits = new long[points.size()];
        final Map<Point, Point.Requests> requests = new HashMap<>();
        final long[] counters = new long[Layout.COUNTERS_LOST_SAMPLES_AT / Long.BYTES + 1];
        final boolean steady;

        Mark() {
            for (int i = 0; i < visits.length; i++) visits[i] = points.get(i).visits();
            steady = System.nanoTime() - now < STEADY_READING_NANOS;
            for (Point point : points) {
                if (point.isLatency()) requests.put(point, point.requests(now - pauseNanos));
            }
            for (int i = 0; i < counters.length; i++) counters[i] = shared.counter(i * Long.BYTES);
        }
    }

    private final SharedMemory shared;
    private final Collector collector;
    private final MachineMonitor machine;
    private final long runStartNanos;
    private final long samplesBefore;
    private final long failedUnwindsBefore;
    private final VirtualClock clock;
    private final List<Point> points;
    private final List<Point> watched = new ArrayList<>();
    private final Map<Point, Long> watchedNanos = new HashMap<>();
    private final Mark start;
    private Mark end;
    private long lastLookNanos;

    /** Opens the window. */
    Meter(Apparatus apparatus, VirtualClock clock, MachineMonitor machine, List<Point> points, long runStartNanos) {
        shared = apparatus.shared();
        collector = apparatus.collector();
        samplesBefore = collector.samples();
        failedUnwindsBefore = collector.failedUnwinds();
        this.machine = machine;
        this.runStartNanos = runStartNanos;
        this.clock = clock;
        this.points = List.copyOf(points);
        for (Point point : points) {
            if (point.needsWatching()) watched.add(point);
        }
        start = mark();
        end = start;
        lastLookNanos = start.now - start.pauseNanos;
    }

    @Override
    public long startedNanos() {
        return start.now;
    }

    /** Counts the requests that are open now for the virtual time since the last look. */
    @Override
    public long watch(long now) {
        if (watched.isEmpty()) return Long.MAX_VALUE;
        long virtualNanos = Math.max(lastLookNanos, now - clock.pauseNanos(now));
        for (Point point : watched)
            watchedNanos.merge(point, point.watchedOpenRequests() * (virtualNanos - lastLookNanos), Long::sum);
        lastLookNanos = virtualNanos;
        // At random, so as not to keep in step with the requests.
        return ThreadLocalRandom.current().nextLong(2 * WATCH_NANOS);
    }

    @Override
    public void close() {
        end = mark();
        watch(end.now);
    }

    @Override
    public long wallNanos() {
        return end.now - start.now;
    }

    @Override
    public Optional<Experiment> result(Trial trial) {
        long wallNanos = wallNanos();
        long pauseNanos =
                trial.instrument().speedupPercent() > 0 || trial.instrument().dilationPercent() > 0
                        ? end.pauseNanos - start.pauseNanos
                        : 0;
        // Credit that comes in lumps can run a little ahead of the time.
        if (pauseNanos < 0 || pauseNanos > 2 * wallNanos) return Optional.empty();
        var throughputs = new ArrayList<Throughput>();
        var latencies = new ArrayList<Latency>();
        for (int i = 0; i < points.size(); i++) {
            Point point = points.get(i);
            Point.Requests before = start.requests.get(point);
            Point.Requests after = end.requests.get(point);
            long visits = Point.increase(start.visits[i], end.visits[i]);
            if (before != null && after != null) {
                Latency latency = point.between(before, after, watchedNanos.getOrDefault(point, 0L));
                if (latency.arrivals() + latency.departures() + latency.inFlightNanos() > 0) latencies.add(latency);
            } else if (visits > 0) {
                throughputs.add(new Throughput(point.name(), visits));
            }
        }
        if (trial.alignOn().equals(Throughput.WORK)) {
            if (!throughputs.isEmpty() || !latencies.isEmpty()) return Optional.empty();
            throughputs.add(new Throughput(
                    Throughput.WORK, TimeUnit.NANOSECONDS.toMicros(counted(Layout.COUNTERS_WORK_NS_AT))));
        }
        var health = new Health(
                collector.samples() - samplesBefore,
                counted(Layout.COUNTERS_LOST_SAMPLES_AT),
                collector.failedUnwinds() - failedUnwindsBefore,
                counted(Layout.COUNTERS_PAUSED_NS_AT),
                counted(Layout.COUNTERS_OVERSHOOT_NS_AT),
                counted(Layout.COUNTERS_OUTSIDE_WAIT_NS_AT),
                machine.stolenNanosIn(wallNanos),
                machine.otherLoadNanosIn(wallNanos));
        return Optional.of(new Experiment(
                trial.location(),
                trial.instrument(),
                trial.stage(),
                trial.pair(),
                start.now - runStartNanos,
                wallNanos,
                Math.min(pauseNanos, wallNanos),
                counted(Layout.COUNTERS_SELECTED_SAMPLES_AT),
                counted(Layout.COUNTERS_SELECTED_NS_AT),
                throughputs,
                latencies,
                health,
                Experiment.Remote.NONE));
    }

    private long counted(int counterAt) {
        return Point.increase(start.counters[counterAt / Long.BYTES], end.counters[counterAt / Long.BYTES]);
    }

    private Mark mark() {
        Mark mark = new Mark();
        for (int tries = 1; !mark.steady && tries < TRIES; tries++) mark = new Mark();
        return mark;
    }
}
