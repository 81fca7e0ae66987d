package causal.experiments.hosts;

import causal.core.Location;
import causal.core.LocationInfo;
import causal.core.Stack;
import causal.core.Tally;
import causal.experiments.measuring.Subject;
import causal.experiments.sampling.RankSets;
import causal.experiments.scheduling.Trial;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** One host's part of a job that spreads its time evenly over many stacks, sampled as fast as a driver allows. */
final class SimulatedHost implements Subject {
    static final int RANKS = 8;
    private static final long SAMPLE_NANOS = 1_000_000_000 / 3000;

    static final List<LocationInfo> LINES = IntStream.range(0, 200)
            .mapToObj(line -> new LocationInfo(
                    Location.line("/src/solver.c", line + 1), "/src/solver.c", line + 1, "step" + line, "solver", ""))
            .toList();
    private static final List<Stack> STACKS = LINES.stream()
            .map(line -> new Stack(
                    List.of("_start", "__libc_start_main", "main", "solve", "iterate", line.function()),
                    line.location(),
                    Location.function(line.function()),
                    "",
                    Stack.Activity.RUNNING))
            .toList();

    final RankSets ranks = new RankSets();
    private final int firstRank;
    private final LongSupplier clock;
    private final Random random;
    private long talliedNanos;

    SimulatedHost(int host, LongSupplier clock) {
        firstRank = host * RANKS;
        this.clock = clock;
        random = new Random(host);
    }

    @Override
    public Tally tally() {
        long wallNanos = clock.getAsLong() - talliedNanos;
        talliedNanos += wallNanos;
        var counts = new long[STACKS.size()];
        for (long left = wallNanos / SAMPLE_NANOS; left > 0; left--) {
            int stack = random.nextInt(counts.length);
            int rank = firstRank + random.nextInt(RANKS);
            counts[stack]++;
            ranks.add(STACKS.get(stack).location(), rank);
            ranks.add(new Tally.RankWork(rank, 1, RANKS * SAMPLE_NANOS));
        }
        var samples = new ArrayList<Tally.Samples>();
        for (int at = 0; at < counts.length; at++) {
            if (counts[at] > 0)
                samples.add(new Tally.Samples(STACKS.get(at), counts[at], counts[at] * RANKS * SAMPLE_NANOS));
        }
        return new Tally(talliedNanos - wallNanos, wallNanos, 0, List.of(), samples, ranks.takeWork());
    }

    @Override
    public long startNanos() {
        return 0;
    }

    @Override
    public boolean beat(long now) {
        return true;
    }

    @Override
    public void start(Trial trial) {}

    @Override
    public void stop() {}

    @Override
    public Window open() {
        throw new UnsupportedOperationException("only the leader measures windows");
    }

    @Override
    public long visits() {
        return 0;
    }

    @Override
    public long visitsAt(Predicate<String> isWanted) {
        return 0;
    }

    @Override
    public boolean isAutomatic(String point) {
        return true;
    }

    @Override
    public long samplesInScope() {
        return 0;
    }

    @Override
    public long throttlingPeriodNanos(long now) {
        return 0;
    }

    @Override
    public boolean isStopped() {
        return false;
    }
}
