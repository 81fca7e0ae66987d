package causal.experiments.scheduling;

import causal.analysis.estimation.Distribution;
import causal.analysis.estimation.SampledTime;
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

    /** Its share of the time. */
    private static final double SHARE = 0.5;

    private static final double SHARE_BESIDE_THROUGHPUT = 0.15;
    private static final int FEWEST_REQUESTS = 300;
    /** A tail closer to the median than this has the same causes as the mean. */
    private static final double DISTINCT = 3;
    /** What a candidate that changes nothing keeps of the weight, since it may have been unlucky. */
    private static final double RULED_OUT = 0.03;
    /** Any share of the time above this is enough to make a tail. */
    private static final double AMPLE_SHARE = 0.1;

    private static final double SAMPLES_IN_A_BURST = 4;
    private static final double MOST_FOR_BURSTS = 4;
    private static final double WAITING_WEIGHT = 0.4;
    private static final double WIDE_WEIGHT = 0.5;

    /** Some windows, and how many of them had their share of slow requests. */
    private static final class Score {
        double windows;
        double slow;
    }

    private final Distribution usual = new Distribution();
    private final Score baselines = new Score();
    private final Map<Location, Score> scores = new HashMap<>();
    private double medianNanos;
    private double tailNanos;
    private double baselineNanos;
    private double earnedNanos;

    void record(Experiment experiment, Latency latency) {
        if (experiment.isBaseline()) {
            usual.add(latency.histogram(), 1);
            medianNanos = usual.exceededBy(0.5);
            tailNanos = usual.exceededBy(Distribution.TAIL);
            baselineNanos += experiment.wallNanos();
        }
        boolean tells = experiment.isSpeedup() && experiment.changePercent() >= SPEEDUP_PERCENT;
        if (usual.requests() < FEWEST_REQUESTS || !(tells || experiment.isBaseline())) return;
        Score score = tells ? scores.computeIfAbsent(experiment.location(), first -> new Score()) : baselines;
        double share = Math.max(1, Distribution.TAIL * latency.departures());
        score.windows++;
        score.slow += Math.min(1, Distribution.slowerThan(tailNanos, latency.histogram()) / share);
    }

    boolean isWorthwhile() {
        return usual.requests() >= FEWEST_REQUESTS && tailNanos > DISTINCT * medianNanos;
    }

    double requests() {
        return usual.requests();
    }

    /** For the other experiments, which have to outlast the requests that make up what they measure. */
    Timing usualTiming(Timing timing, boolean isOfLatency) {
        return outlasting(timing, isOfLatency ? Math.min(tailNanos, usual.meanOfOpen()) : medianNanos);
    }

    Timing ownTiming(Timing timing) {
        return outlasting(timing, tailNanos);
    }

    /** Requests that follow one another need no lead-in, since a window opens as one ends. */
    private Timing outlasting(Timing timing, double latencyNanos) {
        return latencyNanos * usual.requests() > 2 * baselineNanos ? timing.outlasting(latencyNanos) : timing;
    }

    /** Takes the time that has gone to other experiments. */
    void earn(double nanos, boolean isLatencyAllThatCounts) {
        double share = isLatencyAllThatCounts ? SHARE : SHARE_BESIDE_THROUGHPUT;
        if (isWorthwhile()) earnedNanos += nanos * share / (1 - share);
    }

    boolean isOwedATurn() {
        return isWorthwhile() && earnedNanos > 0;
    }

    void spend(double nanos) {
        earnedNanos -= nanos;
    }

    Candidate pick(List<Candidate> field, SampledTime sampled, @Nullable Candidate avoid) {
        return Collections.max(
                field,
                Comparator.comparingDouble(candidate -> need(candidate, sampled) / (candidate.equals(avoid) ? 2 : 1)));
    }

    private double need(Candidate candidate, SampledTime sampled) {
        Score score = scores.getOrDefault(candidate.location, new Score());
        double expected = score.windows * (baselines.slow + 1) / (baselines.windows + 2);
        double spared = Math.max(0, 1 - (score.slow + 0.5) / (expected + 1));
        double prior =
                Math.sqrt(Math.min(AMPLE_SHARE, sampled.in(candidate.location).nanos() / sampled.wallNanos()))
                        * (candidate.isRunning() ? 1 : WAITING_WEIGHT)
                        * (candidate.location.isWide() ? WIDE_WEIGHT : 1);
        // Many samples at once and none in between are the mark of a pause.
        if (candidate.sightings > 1 && candidate.samples > SAMPLES_IN_A_BURST * candidate.sightings)
            prior *= Math.min(MOST_FOR_BURSTS, sampled.wallNanos() / candidate.sightedNanos);
        return prior * (spared * spared + RULED_OUT) / (expected + 2);
    }
}
