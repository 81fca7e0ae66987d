package causal.analysis.verdicts;

import causal.core.Stack;
import java.util.LinkedHashMap;
import java.util.Map;

/** Some slices, or a part of each, added up. */
final class Portion {
    /** Half the width of a 95 % interval for the root of a count. */
    private static final double ROOT_MARGIN = 0.98;

    final Map<Lane, Double> lanes = new LinkedHashMap<>();
    final Map<Source, Double> nanosIn = new LinkedHashMap<>();
    double nanos;
    private double variance;

    void add(Slice slice, double part) {
        nanos += part * slice.nanos;
        variance += part * part * slice.variance;
        lanes.merge(slice.lane, part * slice.nanos, Double::sum);
        for (Source source : slice.sources) nanosIn.merge(source, part * slice.nanos, Double::sum);
    }

    void add(Portion other) {
        nanos += other.nanos;
        variance += other.variance;
        other.lanes.forEach((lane, more) -> lanes.merge(lane, more, Double::sum));
        other.nanosIn.forEach((source, more) -> nanosIn.merge(source, more, Double::sum));
    }

    /** As many equal samples would tell as much. */
    double samples() {
        return nanos * nanos / variance;
    }

    /** The least that its true time may be, over the sampled one. */
    double leastFactor() {
        return Math.pow(Math.max(0, Math.sqrt(samples()) - ROOT_MARGIN), 2) / samples();
    }

    double mostFactor() {
        return Math.pow(Math.sqrt(samples() + 1) + ROOT_MARGIN, 2) / samples();
    }

    /** How far its mix of lanes is from another's, beyond what luck explains. */
    double skewFrom(Portion whole) {
        return Math.max(0, Lane.distance(lanes, whole.lanes) - 0.7 * Math.sqrt(whole.lanes.size() / samples()));
    }

    boolean isRunning() {
        return Lane.commonest(lanes).activity() == Stack.Activity.RUNNING;
    }
}
