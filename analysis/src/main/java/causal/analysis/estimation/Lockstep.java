package causal.analysis.estimation;

import causal.core.Experiment;
import causal.core.Stack;
import java.util.List;
import org.apache.commons.math3.stat.descriptive.SummaryStatistics;

/**
 * Checks processor time as a unit of work. Where threads keep in step, a target has the same share of the work however
 * it is changed. Where they run freely, pausing the others raises its share, and more work is no sign of an earlier end.
 */
public final class Lockstep {
    private static final int FEWEST_WINDOWS = 3;
    private static final double NOTICEABLE_SHARE = 0.03;
    private static final double ERRORS = 3;
    private static final double NANOS_PER_VISIT = 1000;

    private Lockstep() {}

    public static boolean isBroken(Estimator estimator) {
        Evidence evidence = estimator.evidence;
        return evidence.gauge.metric().isRunTime()
                && evidence.dossiers.entrySet().stream()
                        .anyMatch(entry -> estimator.sampled.in(entry.getKey()).activity() == Stack.Activity.RUNNING
                                && shifts(entry.getValue().experiments));
    }

    private static boolean shifts(List<Experiment> windows) {
        var plain = new SummaryStatistics();
        var spedUp = new SummaryStatistics();
        for (Experiment window : windows) {
            if (!window.countsWork() || window.isControl()) continue;
            double share = window.selectedNanos()
                    / NANOS_PER_VISIT
                    / Math.max(1, window.throughputs().get(0).visits());
            (window.isBaseline() ? plain : spedUp).addValue(share);
        }
        if (Math.min(plain.getN(), spedUp.getN()) < FEWEST_WINDOWS) return false;
        double error = Math.sqrt(plain.getVariance() / plain.getN() + spedUp.getVariance() / spedUp.getN());
        return spedUp.getMean() - plain.getMean() > Math.max(NOTICEABLE_SHARE, ERRORS * error);
    }
}
