package causal.analysis.verdicts;

import causal.analysis.estimation.Curve;
import causal.analysis.estimation.Estimate;
import causal.core.Location;
import causal.core.Stack;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What speeding up one location would do for one metric.
 *
 * @param rank from 1; 0 where the data is too thin, and for a call site or an enclosing function
 * @param gain if the location took half its time; null where the data is too thin
 * @param secondsNeeded about how much longer to run, for {@link Shape#NOT_ENOUGH_DATA}; 0 when unknown
 * @param sampleShare of the sampled time, from 0 to 1
 * @param activity what the location mostly does
 * @param caveats why this figure may be off, each a short sentence
 * @param isDerived from the curves of larger targets, and not from experiments of its own
 * @param callSites the same question for single callers, best first
 */
public record Finding(
        Location location,
        int rank,
        @Nullable Estimate gain,
        Shape shape,
        double secondsNeeded,
        Curve curve,
        int experiments,
        double sampleShare,
        Stack.Activity activity,
        List<String> caveats,
        List<Finding> callSites,
        boolean isDerived,
        Makeup makeup) {

    /** The verdict on the curve. */
    public enum Shape {
        KEEPS_PAYING,
        PAYS_UNTIL,
        WORTH_NOTHING,
        MAKES_WORSE,
        LOAD_LIMITED,
        NOT_ENOUGH_DATA
    }

    public Finding {
        // A ceiling, or a blend with a derived curve, can remove the knee that the experiments showed.
        if (shape == Shape.PAYS_UNTIL && curve.kneePercent() == 0) shape = Shape.KEEPS_PAYING;
    }

    /** Where the curve flattens, for {@link Shape#PAYS_UNTIL}; otherwise 0. */
    public int kneePercent() {
        return shape == Shape.PAYS_UNTIL ? curve.kneePercent() : 0;
    }

    public boolean pays() {
        return shape == Shape.KEEPS_PAYING || shape == Shape.PAYS_UNTIL;
    }

    Finding placed(int place, List<Finding> sites) {
        return new Finding(
                location,
                place,
                gain,
                shape,
                secondsNeeded,
                curve,
                experiments,
                sampleShare,
                activity,
                caveats,
                sites,
                isDerived,
                makeup);
    }

    Finding sampled(double share, Makeup parts) {
        return new Finding(
                location,
                rank,
                gain,
                shape,
                secondsNeeded,
                curve,
                experiments,
                share,
                activity,
                caveats,
                callSites,
                isDerived,
                parts);
    }
}
