package causal.core;

import java.util.List;

/**
 * One measured window of a run, during which an instrument changed one location.
 *
 * @param pair shared, within a run, by windows made close in time to be compared; 0 when there is no pairing
 * @param startNanos from the start of the run
 * @param pauseNanos how far the virtual clock moved
 * @param selectedNanos the time, summed over threads, that counted as spent in the location; 0 when unknown
 */
public record Experiment(
        Location location,
        Instrument instrument,
        Stage stage,
        long pair,
        long startNanos,
        long wallNanos,
        long pauseNanos,
        long selectedSamples,
        long selectedNanos,
        List<Throughput> throughputs,
        List<Latency> latencies,
        Health health,
        Remote remote) {

    /** Why the scheduler chose the experiment. Those that picked a leader cannot also measure it fairly. */
    public enum Stage {
        SCREEN,
        REFINE,
        /** Chosen without regard to any result, as are those of other tools. */
        RANDOM
    }

    /**
     * What a window on the leading host lacks of a job on several, as estimated at the time.
     *
     * @param missingNanos the time of messages, which no dilation slows
     * @param samples the other hosts' in the location, which stand for {@code nanos}
     */
    public record Remote(long missingNanos, long samples, long nanos) {
        public static final Remote NONE = new Remote(0, 0, 0);
    }

    public Experiment {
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

    public boolean isBaseline() {
        return instrument.isBaseline();
    }

    public boolean isSpeedup() {
        return instrument.isSpeedup();
    }

    /** Whether it was made for want of a progress point. */
    public boolean countsWork() {
        return throughputs.size() == 1 && throughputs.get(0).point().equals(Throughput.WORK);
    }

    public boolean isControl() {
        return instrument.slowdownPercent() > 0;
    }

    public boolean isSelfTest() {
        return instrument.isSelfTest();
    }

    public int changePercent() {
        return instrument.changePercent();
    }

    public Experiment with(List<Throughput> visits, Remote elsewhere) {
        return new Experiment(
                location,
                instrument,
                stage,
                pair,
                startNanos,
                wallNanos,
                pauseNanos,
                selectedSamples,
                selectedNanos,
                visits,
                latencies,
                health,
                elsewhere);
    }
}
