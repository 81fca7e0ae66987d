package causal.experiments.measuring;

import causal.core.Experiment;
import causal.core.Health;
import causal.core.Instrument;
import causal.core.Location;
import causal.core.Stack;
import causal.core.Tally;
import causal.core.Throughput;
import causal.experiments.scheduling.Trial;
import causal.experiments.system.Clock;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A program that spends half of each millisecond-long step on each of two lines, and the clock that it runs on. With one
 * thread a speedup holds nothing up. With several that overlap, it does.
 */
final class SimulatedProgram implements Subject, Clock {
    static final Location FIRST = Location.line("/src/app.c", 1);
    static final Location SECOND = Location.line("/src/app.c", 2);
    static final long STEP_NANOS = 1_000_000;

    private record Totals(long nanos, long pause, long work, long selected) {}

    private Totals now = new Totals(0, 0, 0, 0);
    private Totals tallied = now;
    Instrument inForce = Instrument.NONE;
    boolean stopped;
    int threads = 1;
    long sampledNanos;
    private long beatNanos;

    @Override
    public long nanos() {
        return now.nanos;
    }

    @Override
    public void nap(long nanos) {
        // Each unit of work is stretched by a slowdown, and by the pauses that a dilation adds to the speedup's own.
        double saved = inForce.speedupPercent() / 200.0;
        double virtual = 1 - saved + inForce.slowdownPercent() / 200.0;
        double unhindered = threads == 1 ? virtual + saved : virtual + 2 * saved;
        double wall = inForce.dilationPercent() > 0 ? virtual * 100 / (100 - inForce.dilationPercent()) : unhindered;
        if (now.nanos - beatNanos < 2_000_000_000) sampledNanos += nanos;
        long work = stopped ? 0 : Math.round(nanos / wall);
        now = new Totals(
                now.nanos + nanos,
                now.pause + Math.round(work * (wall - virtual)),
                now.work + work,
                now.selected + work / 2);
    }

    /** Of its speed, since the start. */
    double lostPercent() {
        return 100 - 100.0 * now.work / now.nanos;
    }

    @Override
    public long startNanos() {
        return 0;
    }

    @Override
    public boolean beat(long nanos) {
        beatNanos = nanos;
        return true;
    }

    @Override
    public void start(Trial trial) {
        inForce = trial.instrument();
    }

    @Override
    public void stop() {
        inForce = Instrument.NONE;
    }

    private static List<Throughput> steps(Totals from, Totals to) {
        return List.of(new Throughput("step", to.work / STEP_NANOS - from.work / STEP_NANOS));
    }

    @Override
    public Window open() {
        Totals start = now;
        return new Window() {
            private Totals end = start;

            @Override
            public long startedNanos() {
                return start.nanos;
            }

            @Override
            public long watch(long nanos) {
                return Long.MAX_VALUE;
            }

            @Override
            public void close() {
                end = now;
            }

            @Override
            public long wallNanos() {
                return end.nanos - start.nanos;
            }

            @Override
            public Optional<Experiment> result(Trial trial) {
                long selected = end.selected - start.selected;
                long lostNanos = Math.max(0, wallNanos() - (end.work - start.work));
                return Optional.of(new Experiment(
                        trial.location(),
                        trial.instrument(),
                        trial.stage(),
                        trial.pair(),
                        start.nanos,
                        wallNanos(),
                        end.pause - start.pause,
                        selected / STEP_NANOS,
                        selected,
                        steps(start, end),
                        List.of(),
                        new Health(0, 0, 0, threads * lostNanos, 0, 0, 0, 0),
                        Experiment.Remote.NONE));
            }
        };
    }

    @Override
    public Tally tally() {
        long each = (now.work - tallied.work) / 2;
        List<Tally.Samples> samples = Stream.of(FIRST, SECOND)
                .map(line -> new Tally.Samples(
                        new Stack(List.of("main"), line, null, "", Stack.Activity.RUNNING),
                        1 + each / STEP_NANOS,
                        each))
                .toList();
        var tally = new Tally(
                tallied.nanos, now.nanos - tallied.nanos, now.pause - tallied.pause, steps(tallied, now), samples);
        tallied = now;
        return tally;
    }

    @Override
    public long visits() {
        return tallied.work / STEP_NANOS;
    }

    @Override
    public long visitsAt(Predicate<String> isWanted) {
        return isWanted.test("step") ? now.work / STEP_NANOS : 0;
    }

    @Override
    public boolean isAutomatic(String point) {
        return false;
    }

    @Override
    public long samplesInScope() {
        return visits();
    }

    @Override
    public long throttlingPeriodNanos(long now) {
        return 0;
    }

    @Override
    public boolean isStopped() {
        return stopped;
    }
}
