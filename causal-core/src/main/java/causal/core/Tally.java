package causal.core;

import java.util.List;

/**
 * Everything sampled and counted in one stretch of a run, in or between experiments. A run's tallies do not overlap.
 *
 * @param startNanos from the start of the run
 * @param pauseNanos how far the virtual clock moved
 * @param visits per throughput point, and the departures per latency point
 * @param ranks apart from the stacks, which would otherwise multiply with the size of the job
 */
public record Tally(
        long startNanos,
        long wallNanos,
        long pauseNanos,
        List<Throughput> visits,
        List<Samples> samples,
        List<RankWork> ranks) {
    /** The samples of one stack, and the thread time that they stand for. */
    public record Samples(Stack stack, long count, long nanos) {}

    /** The samples of an MPI rank's main thread, which has none while it waits for other ranks. */
    public record RankWork(int rank, long count, long nanos) {
        public RankWork plus(RankWork more) {
            return new RankWork(rank, count + more.count, nanos + more.nanos);
        }
    }

    public Tally(long startNanos, long wallNanos, long pauseNanos, List<Throughput> visits, List<Samples> samples) {
        this(startNanos, wallNanos, pauseNanos, visits, samples, List.of());
    }

    public Tally {
        ranks = List.copyOf(ranks);
        visits = List.copyOf(visits);
        samples = List.copyOf(samples);
    }
}
