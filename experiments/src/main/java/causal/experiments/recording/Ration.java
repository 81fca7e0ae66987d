package causal.experiments.recording;

/**
 * Bounds what one run adds to a journal. The allowance grows with the logarithm of the run's age, so a long run is recorded
 * in spells that lie ever further apart, and its last day still counts.
 */
final class Ration {
    static final long MOST_BYTES = 256 << 20;

    private static final double STEP_BYTES = 16 << 20;
    private static final double FIRST_STEP_NANOS = 120e9;
    private static final long SPELL_BYTES = 1 << 20;

    private boolean isResting;

    void review(long ageNanos, long bytesWritten) {
        double steps = 1 + Math.log1p(ageNanos / FIRST_STEP_NANOS) / Math.log(2);
        isResting = bytesWritten + (isResting ? SPELL_BYTES : 0) > Math.min(MOST_BYTES, STEP_BYTES * steps);
    }

    boolean isResting() {
        return isResting;
    }
}
