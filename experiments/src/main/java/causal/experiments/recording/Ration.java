package causal.experiments.recording;

/**
 * Bounds what one run adds to a journal. The allowance grows with the logarithm of the run's age, so a long run is recorded
 * in spells that lie ever further apart, and its last day still counts.
 */
final class Ration {
    private static final double FIRST_BYTES = 32 << 20;
    private static final double BYTES_PER_DOUBLING = 6 << 20;
    private static final double FIRST_DOUBLING_NANOS = 600e9;
    /** Reached after about a year. */
    private static final long MOST_BYTES = 128 << 20;

    private static final long SPELL_BYTES = 1 << 20;

    private boolean isResting;

    /** Once it has refused, it waits until there is room for a whole spell. */
    boolean allowsMore(long ageNanos, long bytesWritten) {
        double doublings = Math.log1p(ageNanos / FIRST_DOUBLING_NANOS) / Math.log(2);
        double allowed = Math.min(MOST_BYTES, FIRST_BYTES + BYTES_PER_DOUBLING * doublings);
        isResting = bytesWritten + (isResting ? SPELL_BYTES : 0) > allowed;
        return !isResting;
    }
}
