package causal.analysis.estimation;

import causal.core.Latency;

/**
 * Whether a latency point's histograms describe its requests. They hold only those whose end could be paired with its
 * begin, and the others are no random part: a request that overlaps the next is a slow one.
 */
public final class Pairing {
    private static final double LEAST_PAIRED_SHARE = 0.98;
    /** The time in flight needs no pairs, and differs from their sum only at the windows' edges. */
    private static final double LEAST_TIME_SHARE = 0.6;

    private long departures;
    private double inFlightNanos;
    private long paired;
    private double pairedNanos;

    public Pairing() {}

    /** Whether so many pairs among so many ends give percentiles. */
    public static boolean isEnough(long paired, long ends) {
        return paired > 0 && paired >= LEAST_PAIRED_SHARE * ends;
    }

    public void add(Latency window) {
        departures += window.departures();
        inFlightNanos += window.inFlightNanos();
        for (Latency.Bucket bucket : window.histogram()) {
            paired += bucket.count();
            pairedNanos += (double) bucket.count() * bucket.nanos();
        }
    }

    public boolean givesPercentiles() {
        return isEnough(paired, departures) && !isContradicted();
    }

    /** As in journals whose writer paired each end with the latest begin, whatever else was open. */
    public boolean isContradicted() {
        return isEnough(paired, departures) && pairedNanos < LEAST_TIME_SHARE * inFlightNanos;
    }
}
