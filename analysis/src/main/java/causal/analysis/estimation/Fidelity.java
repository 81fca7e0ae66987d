package causal.analysis.estimation;

import causal.core.Location;
import java.util.HashMap;
import java.util.Map;

/**
 * What the self-tests say of the pauses. A self-test really slows a target and virtually takes that time off again, so it
 * should equal the baseline. Its miss, in points of gain, is what a virtual speedup of that target lacks of the truth.
 */
public final class Fidelity {
    private static final int FEWEST_TESTS = 3;
    /** A miss of so many standard errors, if it is also noticeable, shows that the pauses mislead. */
    private static final double CLEAR_ERRORS = 3;
    /** From so many on, a miss gets more self-tests, and its likely part is added to the gain. */
    private static final double SUSPICIOUS_ERRORS = 1.3;

    private static final double NOTICEABLE_POINTS = 1.5;
    private static final double NOTICEABLE_SHARE = 0.08;
    private static final double GAP_PARTS = 6;
    private static final double FACE_ERROR = 0.03;
    /** What remains in doubt of a miss that has been corrected, as a standard error. */
    private static final double UNCORRECTED_SHARE = 0.1;

    private final Map<Location, Estimator.Standing> misses = new HashMap<>();
    private final Map<Location, Estimator.Standing> excesses = new HashMap<>();
    private final Map<Location, Double> sideEffects = new HashMap<>();
    private final Map<Location, Double> gaps = new HashMap<>();
    private boolean misleads;
    private boolean isSuspect;
    /** The largest miss that noise does not explain, over what an ordinary profiler would promise. */
    private double missedShare;

    /** {@code face} is the gain in points if all of the target's time were on the critical path. */
    void add(Location target, Estimator.Standing miss, int tests, double face) {
        if (!Double.isFinite(miss.error())) return;
        misses.put(target, miss);
        weigh(miss, tests, face);
    }

    /**
     * A slowdown that costs more than the time which it adds has side effects, as where a peer falls asleep meanwhile and
     * has to be woken. No pause shows those.
     */
    void addSlowdown(Location target, Estimator.Standing cost, int tests, double face) {
        // The face value has its errors too.
        var excess = new Estimator.Standing(cost.gain() - face, Math.hypot(cost.error(), FACE_ERROR * face));
        excesses.put(target, excess);
        if (excess.gain() > 0 && weigh(excess, tests, face)) sideEffects.put(target, excess.gain());
    }

    /** A cost above the gain means a knee or failing pauses, and only self-tests can tell which. One below it means the latter. */
    void compare(Location target, Estimator.Standing gain, Estimator.Standing cost) {
        double gap = Math.abs(cost.gain() - gain.gain());
        double doubt = misses.getOrDefault(target, Estimator.Standing.UNKNOWN).error();
        if (gap < Math.max(NOTICEABLE_POINTS, SUSPICIOUS_ERRORS * Math.hypot(gain.error(), cost.error()))) return;
        if (doubt < Math.max(gap / GAP_PARTS, NOTICEABLE_POINTS)) return;
        isSuspect = true;
        gaps.put(target, Math.min(gap / 2, doubt));
    }

    boolean hasSideEffects(Location target) {
        return sideEffects.containsKey(target);
    }

    /** Returns whether the miss is clear. */
    private boolean weigh(Estimator.Standing miss, int tests, double face) {
        double size = Math.abs(miss.gain());
        double noticeable = Math.max(NOTICEABLE_POINTS, NOTICEABLE_SHARE * face);
        isSuspect |= size > Math.max(noticeable, SUSPICIOUS_ERRORS * miss.error());
        if (tests < FEWEST_TESTS) return false;
        boolean isClear = size > Math.max(noticeable, CLEAR_ERRORS * miss.error());
        misleads |= isClear;
        missedShare = Math.max(missedShare, Math.min(1, (size - miss.error()) / Math.max(1, face)));
        return isClear;
    }

    /** Whether the pauses clearly fail in this program, so that each speedup needs a self-test to compare with. */
    public boolean misleads() {
        return misleads;
    }

    /** Whether more self-tests may show that they do. */
    public boolean isSuspect() {
        return isSuspect;
    }

    /** The standard error in points that the pauses add to an uncorrected gain. */
    double errorOfPlain(Location target, double face) {
        return Math.max(missedShare * face / (misleads ? 1 : 2), gaps.getOrDefault(target, 0.0) / 2);
    }

    /** The same for a corrected one. */
    double errorOfCorrected(Location target) {
        // Side effects need not be the same for a speedup.
        return Math.hypot(UNCORRECTED_SHARE * missOf(target), sideEffects.getOrDefault(target, 0.0) / 2);
    }

    /** The part of a miss that is likely to be real. It grows smoothly, so that a figure does not jump once a miss is clear. */
    double likelyMissOf(Location target, boolean hasKnee) {
        double ofSelfTests = likelyPart(misses.getOrDefault(target, Estimator.Standing.UNKNOWN));
        double ofSlowdowns = likelyPart(excesses.getOrDefault(target, Estimator.Standing.UNKNOWN));
        return hasKnee ? ofSelfTests : Math.max(ofSelfTests, ofSlowdowns);
    }

    private static double likelyPart(Estimator.Standing miss) {
        double noise = Math.max(NOTICEABLE_POINTS, SUSPICIOUS_ERRORS * miss.error());
        return miss.gain() > noise ? miss.gain() - noise * noise / miss.gain() : 0;
    }

    double missOf(Location target) {
        return misses.getOrDefault(target, Estimator.Standing.UNKNOWN).gain();
    }
}
