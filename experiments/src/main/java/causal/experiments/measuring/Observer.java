package causal.experiments.measuring;

import causal.core.Tally;
import causal.core.Throughput;
import causal.experiments.protocol.Point;
import causal.experiments.protocol.Target;
import causal.experiments.protocol.VirtualClock;
import causal.experiments.recording.Recorder;
import causal.experiments.sampling.Collector;
import causal.experiments.scheduling.Trial;
import causal.experiments.system.MachineMonitor;
import causal.experiments.system.ProcessStatus;
import causal.experiments.system.Quota;
import causal.shim.Layout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** The real program as a subject: its plan, progress points and samples in the shared memory, and its processes. */
public final class Observer implements Subject, AutoCloseable {
    private static final long READING_NANOS = 1_000_000_000;
    private static final long READING_NANOS_PER_PROCESS = 20_000_000;

    private final Apparatus apparatus;
    private final Collector collector;
    private final Recorder recorder;
    private final long leadingPid;
    private final VirtualClock clock;
    private final List<Point> allPoints = new ArrayList<>();
    /** Those that count as progress. */
    private List<Point> points = List.of();

    private final Set<String> automatic = new HashSet<>();
    private final MissingPercentiles missingPercentiles;
    private final RequestPoints requestPoints;
    private final MachineMonitor machine = new MachineMonitor();
    private final Quota quota;
    private final long startNanos = System.nanoTime();
    private long talliedNanos = startNanos;
    private long talliedPauseNanos;
    private long[] talliedVisits = new long[0];
    private long visits;
    private boolean isWarmingUp;
    private long nextReadingNanos = startNanos + READING_NANOS / 2;
    private Set<Integer> pids = Set.of();

    public Observer(Apparatus apparatus, Recorder recorder, long leadingPid) {
        this.apparatus = apparatus;
        this.recorder = recorder;
        this.leadingPid = leadingPid;
        quota = new Quota(leadingPid);
        collector = apparatus.collector();
        clock = new VirtualClock(apparatus.shared());
        requestPoints = new RequestPoints(apparatus.shared());
        missingPercentiles = new MissingPercentiles(text -> recorder.write(journal -> journal.note(text)));
    }

    @Override
    public long startNanos() {
        return startNanos;
    }

    @Override
    public boolean beat(long now) {
        return clock.beat(now);
    }

    @Override
    public void start(Trial trial) {
        Target target = apparatus.code().targetOf(trial.location(), trial.members());
        clock.beat(System.nanoTime());
        clock.start(target, trial.instrument());
    }

    @Override
    public void stop() {
        clock.stop();
    }

    @Override
    public Window open() {
        return new Meter(apparatus, clock, machine, points, startNanos);
    }

    @Override
    public Tally tally() {
        apparatus.places().searchNewModules();
        apparatus.goRuntimes().answer();
        long now = System.nanoTime();
        long pauseNanos = clock.pauseNanos(now);
        long wallNanos = now - talliedNanos;
        List<Throughput> visited = newVisits();
        List<Tally.Samples> samples = collector.collect(now);
        var tally = new Tally(
                talliedNanos - startNanos,
                wallNanos,
                Math.min(Point.increase(talliedPauseNanos, pauseNanos), wallNanos),
                visited,
                samples,
                collector.ranks().takeWork());
        talliedNanos = now;
        talliedPauseNanos = pauseNanos;
        apparatus.places().observe(tally);
        missingPercentiles.review(points, false);
        if (visited.stream().anyMatch(each -> !isAutomatic(each.point()))) requestPoints.giveWay();
        requestPoints.review(allPoints, samples, now);
        if (visits > 0) {
            isWarmingUp = apparatus.modules().isWarmingUp(now);
            collector.loops().stop();
        }
        if (now >= nextReadingNanos) takeReading(now);
        return tally;
    }

    @Override
    public long visits() {
        return isWarmingUp ? 0 : visits;
    }

    @Override
    public long visitsAt(Predicate<String> isWanted) {
        long sum = visits == 0 && isWanted.test(Throughput.WORK)
                ? apparatus.shared().counter(Layout.COUNTERS_WORK_NS_AT)
                : 0;
        for (Point point : points) sum += isWanted.test(point.name()) ? point.visits() : 0;
        return sum;
    }

    @Override
    public boolean isAutomatic(String point) {
        return automatic.contains(point);
    }

    @Override
    public long samplesInScope() {
        return collector.samplesInScope();
    }

    @Override
    public long throttlingPeriodNanos(long now) {
        return quota.throttlingPeriodNanos(now);
    }

    @Override
    public boolean isStopped() {
        return ProcessStatus.isStopped(leadingPid) || pids.stream().limit(1).anyMatch(ProcessStatus::isStopped);
    }

    public boolean isWarmingUp() {
        return isWarmingUp;
    }

    /** Also while a runtime warms up. */
    public boolean hasVisits() {
        return visits > 0;
    }

    public boolean hasPoints() {
        return !points.isEmpty();
    }

    private List<Throughput> newVisits() {
        Point.extend(allPoints, apparatus.shared());
        if (talliedVisits.length < allPoints.size()) talliedVisits = Arrays.copyOf(talliedVisits, allPoints.size());
        var shown = new ArrayList<Point>();
        var visited = new ArrayList<Throughput>();
        for (int i = 0; i < allPoints.size(); i++) {
            Point point = allPoints.get(i);
            long total = point.visits();
            long more = Point.increase(talliedVisits[i], total);
            talliedVisits[i] = total;
            if (requestPoints.hides(point)) continue;
            shown.add(point);
            if (point.isAutomatic() && automatic.add(point.name()))
                recorder.write(journal -> journal.automaticPoint(point.name()));
            visits += more;
            if (more > 0) visited.add(new Throughput(point.name(), more));
        }
        points = shown;
        return visited;
    }

    private void takeReading(long now) {
        Map<Integer, ProcessStatus> living = apparatus.processes().living();
        pids = living.keySet();
        nextReadingNanos = now + Math.max(READING_NANOS, living.size() * READING_NANOS_PER_PROCESS);
        if (!living.isEmpty())
            machine.read(now - startNanos, List.copyOf(living.values())).ifPresent(recorder::add);
    }

    @Override
    public void close() {
        clock.stop();
        missingPercentiles.review(points, true);
        apparatus.close();
    }
}
