package causal.core;

import java.util.List;

/**
 * Everything sampled and counted in one stretch of a run, in or between experiments. A run's tallies do not overlap.
 *
 * @param startNanos from the start of the run
 * @param pauseNanos how far the virtual clock moved
 * @param visits per throughput point, and the departures per latency point
 */
public record Tally(long startNanos, long wallNanos, long pauseNanos, List<Throughput> visits, List<Samples> samples) {
    /** The samples of one stack, and the thread time that they stand for. */
    public record Samples(Stack stack, long count, long nanos) {}

    public Tally {
        visits = List.copyOf(visits);
        samples = List.copyOf(samples);
    }
}
