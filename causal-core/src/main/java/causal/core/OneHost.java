package causal.core;

/**
 * Turns what was measured on a dilated job into what one host would have shown. The analysis takes every pause for a
 * speedup's, so the even slowing is left out. A window then has the pause that one host would have needed if the location
 * ran all the time, and the messages have their time back. Give it one run's records, in order.
 */
public final class OneHost {
    private int dilationPercent;
    private double missingShare;
    private double virtualNanos;
    private double pauseNanos;

    public Experiment correct(Experiment window) {
        int dilation = window.instrument().dilationPercent();
        if (dilation == 0) return window;
        Experiment.Remote remote = window.remote();
        int speedup = Math.min(window.instrument().speedupPercent(), dilation);
        long virtual = Math.max(1, window.wallNanos() * (100 - dilation) / 100 + remote.missingNanos());
        long pause = virtual * speedup / (100 - speedup);
        dilationPercent = dilation;
        missingShare = Math.min(0.99, (double) remote.missingNanos() / virtual);
        virtualNanos += virtual;
        pauseNanos += pause;
        return new Experiment(
                window.location(),
                Instrument.changing(window.changePercent()),
                window.stage(),
                window.pair(),
                window.startNanos(),
                virtual + pause,
                pause,
                window.selectedSamples() + remote.samples(),
                window.selectedNanos() + remote.nanos(),
                window.throughputs(),
                window.latencies(),
                window.health(),
                Experiment.Remote.NONE);
    }

    /** Its slowed part is taken to have paused as the windows since the last such tally did. */
    public Tally correct(Tally tally) {
        if (dilationPercent == 0 || tally.pauseNanos() == 0) return tally;
        long slowed = Math.min(tally.wallNanos(), tally.pauseNanos() * 100 / dilationPercent);
        long virtual = Math.round(slowed * (100 - dilationPercent) / 100.0 / (1 - missingShare));
        long pause = virtualNanos > 0 ? Math.round(virtual * pauseNanos / virtualNanos) : 0;
        virtualNanos = 0;
        pauseNanos = 0;
        return new Tally(
                tally.startNanos(),
                tally.wallNanos() - slowed + virtual + pause,
                pause,
                tally.visits(),
                tally.samples(),
                tally.ranks());
    }
}
