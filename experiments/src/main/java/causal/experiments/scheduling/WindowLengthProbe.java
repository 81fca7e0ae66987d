package causal.experiments.scheduling;

/**
 * Decides how much to lengthen the windows. A deep queue hides a limit until it has filled or drained, so the leader is
 * now and then tried with longer windows. If they disagree with the short ones, theirs becomes the length.
 */
final class WindowLengthProbe {
    private static final int STEP = 3;
    private static final int LONGEST = 81;
    private static final double PROBING_SHARE = 0.15;
    private static final int REFINED_BEFORE_PROBING = 8;
    private static final int OTHER_WINDOWS_PER_PROBE = 3;

    private int factor = 1;
    private int probed = 1;
    private int suspicion;
    private double probingNanos;

    int factor() {
        return factor;
    }

    /** The factor to probe with now, or 0 if the run is too young to afford it. */
    int startProbe(Candidate leader, Timing usual, double elapsedNanos) {
        if (suspicion != 0) return probed;
        int next = STEP * probed;
        if (next > LONGEST || leader.refinements < REFINED_BEFORE_PROBING || !leader.paysBy(4)) return 0;
        Timing timing = usual.stretched(next);
        double cost = timing.costNanos() + OTHER_WINDOWS_PER_PROBE * timing.lengthNanos();
        if (probingNanos + cost > PROBING_SHARE * elapsedNanos) return 0;
        probingNanos += cost;
        probed = next;
        return next;
    }

    /** Takes the sign of the probe's disagreement. One could be a change of phase, so it has to happen twice. */
    void finishProbe(int disagreement) {
        if (suspicion == 0) {
            suspicion = disagreement;
            return;
        }
        if (disagreement == suspicion) factor = probed;
        suspicion = 0;
    }
}
