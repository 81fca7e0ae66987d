package causal.core;

import java.util.List;

/**
 * One measured window of a run, during which one location was virtually sped up.
 *
 * @param speedupPercent 1 to 100; 0 for a baseline; below 0 for a control, which really slows the location that much
 * @param pair shared, within a run, by windows made close in time to be compared; 0 when there is no pairing
 * @param startNanos from the start of the run
 * @param pauseNanos how far the virtual clock moved
 * @param selectedNanos the time, summed over threads, that counted as spent in the location; 0 when unknown
 */
public record Experiment(
        Location location,
        int speedupPercent,
        Stage stage,
        long pair,
        long startNanos,
        long wallNanos,
        long pauseNanos,
        long selectedSamples,
        long selectedNanos,
        List<Throughput> throughputs,
        List<Latency> latencies,
        Health health) {

    /** Why the scheduler chose the experiment. Those that picked a leader cannot also measure it fairly. */
    public enum Stage {
        SCREEN,
        REFINE,
        /** Chosen without regard to any result, as are those of other tools. */
        RANDOM
    }

    public Experiment {
        if (speedupPercent < -100 || speedupPercent > 100) {
            throw new IllegalArgumentException("a speedup of " + speedupPercent + " % is out of range");
        }
        if (pauseNanos < 0 || pauseNanos > wallNanos) {
            throw new IllegalArgumentException(
                    "a pause of %d ns does not fit in %d ns".formatted(pauseNanos, wallNanos));
        }
        throughputs = List.copyOf(throughputs);
        latencies = List.copyOf(latencies);
    }

    /** The window's length in virtual time. */
    public long durationNanos() {
        return wallNanos - pauseNanos;
    }

    public boolean isControl() {
        return speedupPercent < 0;
    }
}
