package causal.experiments.scheduling;

import causal.analysis.estimation.Distribution;
import causal.core.Experiment;
import causal.core.Latency;
import causal.core.Location;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Looks for what sets one latency point's 99th percentile, which may hardly move the mean or the rate. A figure takes
 * many windows at one speedup, so it stays with a candidate for as long as slow requests keep away from its windows.
 */
final class TailSearch {
    static final int SPEEDUP_PERCENT = 50;

    private static final int FEWEST_REQUESTS = 300;
    /** A tail closer to the median than this has the same causes as the mean. */
    private static final double DISTINCT = 3;
    /** What a candidate that changes nothing keeps of the weight, since it may have been unlucky. */
    private static final double RULED_OUT = 0.03;
    /** Any share of the time above this is enough to make a tail. */
    private static final double AMPLE_SHARE = 0.1;

    private static final double WAITING_WEIGHT = 0.4;
    private static final double WIDE_WEIGHT = 0.5;

    /** Some windows, and how many of them had their share of slow requests. */
    private static final class Record {
        double windows;
        double slow;
    }

    private final Distribution usual = new Distribution();
    private final Record baselines = new Record();
    private final Map<Location, Record> records = new HashMap<>();
    private double medianNanos;
    private double tailNanos;
    private double openNanos;

    void record(Experiment experiment, Latency latency) {
        if (experiment.isBaseline()) {
            usual.add(latency.histogram(), 1);
            medianNanos = usual.exceededBy(0.5);
            tailNanos = usual.exceededBy(Distribution.TAIL);
            openNanos = Math.min(tailNanos, usual.meanOfOpen());
        }
        boolean tells = experiment.isSpeedup() && experiment.changePercent() >= SPEEDUP_PERCENT;
        if (usual.requests() < FEWEST_REQUESTS || !(tells || experiment.isBaseline())) return;
        Record record = tells ? records.computeIfAbsent(experiment.location(), first -> new Record()) : baselines;
        double share = Math.max(1, Distribution.TAIL * latency.departures());
        record.windows++;
        record.slow += Math.min(1, Distribution.slowerThan(tailNanos, latency.histogram()) / share);
    }

    boolean isWorthwhile() {
        return usual.requests() >= FEWEST_REQUESTS && tailNanos > DISTINCT * medianNanos;
    }

    double requests() {
        return usual.requests();
    }

    double medianNanos() {
        return medianNanos;
    }

    /** How long the requests take that make up the mean. */
    double openNanos() {
        return openNanos;
    }

    double tailNanos() {
        return tailNanos;
    }

    /** The neediest of those that have a share of the run's time. */
    Candidate pick(List<Candidate> field, @Nullable Candidate avoid) {
        return Collections.max(
                field, Comparator.comparingDouble(candidate -> need(candidate) / (candidate.equals(avoid) ? 2 : 1)));
    }

    private double need(Candidate candidate) {
        Record record = records.getOrDefault(candidate.location, new Record());
        double expected = record.windows * (baselines.slow + 1) / (baselines.windows + 2);
        double spared = Math.max(0, 1 - (record.slow + 0.5) / (expected + 1));
        double prior = Math.sqrt(Math.min(AMPLE_SHARE, candidate.timeShare))
                * (candidate.isRunning() ? 1 : WAITING_WEIGHT)
                * (candidate.location.isWide() ? WIDE_WEIGHT : 1);
        return prior * (spared * spared + RULED_OUT) / (expected + 2);
    }
}
