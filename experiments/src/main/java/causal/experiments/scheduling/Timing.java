package causal.experiments.scheduling;

import causal.core.Experiment;
import causal.core.Instrument;

/** The lengths that the windows of one pair share. */
record Timing(String point, double periodNanos, long leadInNanos, long lengthNanos) {
    /** Each window costs the driver about a millisecond, and it may use 2 % of a processor. */
    private static final double SHORTEST_NANOS = 5e7;

    private static final double SHORTEST_LEAD_IN_NANOS = 5e6;
    /** With visits further apart than this, every one counts. */
    private static final double SPARSE_NANOS = 5e7;

    private static final double LONGEST_LATENCY_NANOS = 1e9;
    private static final double PATIENCE_PERIODS = 5;
    private static final int SETTLING_WINDOWS = 6;

    /** Windows open and close at the first visit after their time, hence the halves. */
    static Timing forPeriod(String point, double periodNanos) {
        boolean sparse = periodNanos > SPARSE_NANOS;
        return new Timing(
                point, periodNanos, (long) Math.max(SHORTEST_LEAD_IN_NANOS, (sparse ? 0.5 : 1.5) * periodNanos), (long)
                        Math.max(SHORTEST_NANOS, (sparse ? 1.5 : 3.5) * periodNanos));
    }

    /** For a program that is slow to settle: most of the added time is lead-in. */
    Timing stretched(int factor) {
        if (factor == 1) return this;
        return new Timing(point, periodNanos, lengthNanos * factor * SETTLING_WINDOWS, factor * lengthNanos);
    }

    /**
     * For requests that take so long. One counts in the window in which it ends, so where they overlap, the lead-in has
     * to outlast those that began under another plan.
     */
    Timing outlasting(double latencyNanos) {
        double nanos = Math.min(latencyNanos, LONGEST_LATENCY_NANOS);
        return new Timing(point, periodNanos, Math.max(leadInNanos, (long) (2 * nanos)), Math.max(lengthNanos, (long)
                (5 * nanos)));
    }

    Timing withLeadIn(long nanos) {
        return new Timing(point, periodNanos, nanos, lengthNanos);
    }

    /** Where nothing is compared, short windows would only cost. */
    Timing unhurried() {
        return new Timing(point, periodNanos, leadInNanos, Math.max(lengthNanos, (long) (4 * SHORTEST_NANOS)));
    }

    /** About how long one trial takes. */
    double costNanos() {
        return leadInNanos + lengthNanos + periodNanos;
    }

    Trial trial(Candidate candidate, Instrument instrument, Experiment.Stage stage, long pair) {
        long patience = (long) Math.max(SHORTEST_NANOS, PATIENCE_PERIODS * periodNanos);
        return new Trial(
                candidate.location,
                instrument,
                stage,
                pair,
                leadInNanos,
                lengthNanos,
                point,
                patience,
                candidate.members);
    }
}
