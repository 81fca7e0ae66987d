package causal.experiments.running;

import causal.core.Location;
import causal.core.Tally;
import causal.core.Throughput;
import causal.experiments.debuginfo.Scope;
import causal.experiments.jvm.JavaCode;
import causal.experiments.jvm.WarmUp;
import causal.experiments.region.CodeTable;
import causal.experiments.region.JavaTable;
import causal.experiments.region.Point;
import causal.experiments.region.ProcessTable;
import causal.experiments.region.Region;
import causal.experiments.region.VirtualClock;
import causal.experiments.sampling.CodeMap;
import causal.experiments.sampling.Collector;
import causal.experiments.sampling.Modules;
import causal.experiments.sampling.PerfSamplers;
import causal.experiments.scheduling.Trial;
import causal.experiments.settings.RunSettings;
import causal.experiments.system.MachineMonitor;
import causal.experiments.system.ProcessStatus;
import causal.experiments.unedited.Places;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The driver's view of the running program: its code, samples, progress points and processes. */
final class Observer implements AutoCloseable {
    private static final long READING_NANOS = 1_000_000_000;
    /** A tally costs the driver about a millisecond, however few samples it holds. */
    private static final long TALLY_NANOS = 300_000_000;

    private static final long READING_NANOS_PER_PROCESS = 20_000_000;

    final Region region;
    final VirtualClock clock;
    final ProcessTable processes;
    final Modules modules;
    final CodeMap code;
    final Collector collector;
    final Places places;
    final JavaCode java;
    final List<Point> points = new ArrayList<>();
    final @Nullable PerfSamplers perf;

    private final Recorder recorder;
    private final WarmUp warmUp;
    private final MissingPercentiles missingPercentiles;
    private final MachineMonitor machine = new MachineMonitor();
    private final long startNanos = System.nanoTime();
    private long talliedNanos = startNanos;
    private long talliedPauseNanos;
    private long[] talliedVisits = new long[0];
    private long visits;
    private long nextReadingNanos = startNanos + READING_NANOS / 2;
    private Set<Integer> pids = Set.of();

    Observer(Region region, Scope scope, RunSettings settings, @Nullable PerfSamplers perf, Recorder recorder) {
        this.region = region;
        this.perf = perf;
        this.recorder = recorder;
        clock = new VirtualClock(region);
        processes = new ProcessTable(region);
        var jvms = new JavaTable(region);
        java = new JavaCode(jvms, scope);
        warmUp = new WarmUp(jvms, settings.waitSeconds() > 0, recorder::note);
        missingPercentiles = new MissingPercentiles(text -> recorder.write(journal -> journal.note(text)));
        modules = new Modules(region, java, scope);
        code = new CodeMap(modules, new CodeTable(region));
        places = new Places(settings, region, modules, recorder::note);
        // The user's own places need the breakpoints.
        if (perf != null && settings.progress().isEmpty() && settings.latency().isEmpty())
            code.loops().allowProbes(processes::contains);
        collector = new Collector(region, code, settings.mode(), perf, recorder::describe);
    }

    long startNanos() {
        return startNanos;
    }

    /** To all points together, up to the last tally. None count while a JVM warms up, so no experiment starts. */
    long visits() {
        return isWarmingUp() ? 0 : visits;
    }

    boolean isWarmingUp() {
        return visits > 0 && !warmUp.isOver();
    }

    /** The processes that were there at the last reading. */
    Set<Integer> pids() {
        return pids;
    }

    void startPlan(Trial trial) {
        Location location = trial.location();
        int caller = location.isCallSite() ? code.idOfCaller(location.caller()) : 0;
        clock.beat(System.nanoTime());
        clock.start(code.idOf(location.fromAnyCaller()), caller, trial.speedupPercent());
    }

    /** Sooner at first, while the program's code and threads are still being found. */
    boolean isTallyDue() {
        long now = System.nanoTime();
        return now - talliedNanos >= Math.min(TALLY_NANOS, (now - startNanos) / 10);
    }

    /** Records and returns everything since the last call. */
    Tally tally(boolean withVisits) {
        places.searchNewModules();
        long now = System.nanoTime();
        long pauseNanos = clock.pauseNanos(now);
        List<Throughput> visited = withVisits ? newVisits() : List.of();
        long wallNanos = now - talliedNanos;
        var tally = new Tally(
                talliedNanos - startNanos,
                wallNanos,
                Math.min(Point.increase(talliedPauseNanos, pauseNanos), wallNanos),
                visited,
                collector.collect(now));
        talliedNanos = now;
        talliedPauseNanos = pauseNanos;
        recorder.add(tally);
        places.observe(tally);
        missingPercentiles.review(points, false);
        if (visits > 0) warmUp.review(now);
        if (visits > 0 || !withVisits) code.loops().stop();
        if (now >= nextReadingNanos) takeReading(now);
        return tally;
    }

    /** What went on around a window, given the collector's counts when it opened. */
    Meter.Surroundings surroundings(long samplesBefore, long failedBefore, long wallNanos) {
        return new Meter.Surroundings(
                collector.samples() - samplesBefore,
                collector.failedUnwinds() - failedBefore,
                machine.stolenNanosIn(wallNanos),
                machine.otherLoadNanosIn(wallNanos));
    }

    private List<Throughput> newVisits() {
        Point.extend(points, region);
        for (Point point : points.subList(talliedVisits.length, points.size())) {
            if (point.isAutomatic()) recorder.write(journal -> journal.automaticPoint(point.name()));
        }
        if (talliedVisits.length < points.size()) talliedVisits = Arrays.copyOf(talliedVisits, points.size());
        var visited = new ArrayList<Throughput>();
        for (int i = 0; i < points.size(); i++) {
            long total = points.get(i).visits();
            long more = Point.increase(talliedVisits[i], total);
            talliedVisits[i] = total;
            visits += more;
            if (more > 0) visited.add(new Throughput(points.get(i).name(), more));
        }
        return visited;
    }

    private void takeReading(long now) {
        Map<Integer, ProcessStatus> living = processes.living();
        pids = living.keySet();
        nextReadingNanos = now + Math.max(READING_NANOS, living.size() * READING_NANOS_PER_PROCESS);
        machine.read(now - startNanos, List.copyOf(living.values())).ifPresent(recorder::add);
    }

    @Override
    public void close() {
        clock.stop();
        missingPercentiles.review(points, true);
        if (perf != null) perf.close();
        code.loops().stop();
        modules.close();
        region.close();
    }
}
