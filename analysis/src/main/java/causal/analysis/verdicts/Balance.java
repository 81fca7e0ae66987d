package causal.analysis.verdicts;

import causal.analysis.estimation.Curve;
import causal.analysis.estimation.Estimate;
import causal.analysis.estimation.Prediction;
import causal.core.Location;
import causal.core.Stack;
import causal.core.Tally;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.DoubleUnaryOperator;

/**
 * How evenly an MPI job's work is spread. Ranks mostly run the same lines, so a line's gain says nothing of one rank's.
 * Their waiting does: no rank's work can be shortened to any profit once another rank works longer.
 */
public final class Balance {
    /** Of a share of the time, however many samples it has: the time that experiments took is only estimated. */
    private static final double LEAST_ERROR = 0.005;

    private static final double POOR_GAIN = 10;

    /** A rank's share of the time in which it does not wait for others, and the standard error of that. */
    private record Work(int rank, double share, double error) {}

    private final Map<Location, Work> ranks = new LinkedHashMap<>();
    private final Work first;
    private final Work second;
    private final double mean;
    /** The busiest of many equal ranks seems busier by about so many errors. */
    private final double luck;

    private Balance(List<Tally.RankWork> sampled, DoubleUnaryOperator shareOfNanos) {
        double scale = Math.max(
                1,
                sampled.stream()
                        .mapToDouble(rank -> shareOfNanos.applyAsDouble((double) rank.nanos()))
                        .max()
                        .orElse(1));
        for (Tally.RankWork rank : sampled) {
            double share = shareOfNanos.applyAsDouble((double) rank.nanos()) / scale;
            double error = Math.hypot(LEAST_ERROR, share * Math.sqrt((1 - share) / Math.max(1, rank.count())));
            ranks.put(Location.of(Location.Kind.RANK, "rank " + rank.rank()), new Work(rank.rank(), share, error));
        }
        List<Work> falling = ranks.values().stream()
                .sorted(Comparator.comparingDouble(work -> -work.share))
                .toList();
        first = falling.get(0);
        second = falling.get(1);
        mean = falling.stream().mapToDouble(Work::share).average().orElseThrow();
        luck = Math.sqrt(2 * Math.log(falling.size() / 2.0));
    }

    static Optional<Balance> of(List<Tally.RankWork> sampled, DoubleUnaryOperator shareOfNanos) {
        return sampled.size() < 2 ? Optional.empty() : Optional.of(new Balance(sampled, shareOfNanos));
    }

    public double mostWork() {
        return Math.max(mean, first.share - luck * first.error);
    }

    public double meanWork() {
        return mean;
    }

    public double workOf(Location rank) {
        return ranks.getOrDefault(rank, first).share;
    }

    /** Those that cannot be told from the busiest, in rising order. */
    public List<Integer> busiest() {
        return ranks.values().stream()
                .filter(work -> work.share + (2 + luck) * Math.hypot(work.error, first.error) >= mostWork())
                .map(Work::rank)
                .toList();
    }

    /**
     * From giving every rank the same work in every step. The time that even the busiest rank waits goes too if others
     * are the slowest in some steps, and stays if it is that of messages.
     */
    public Estimate gain() {
        double gain = mostWork() - mean;
        return new Estimate(100 * gain, 100 * Math.max(0, gain - 2 * first.error), 100 * (1 - mean + 2 * LEAST_ERROR));
    }

    /** Whether the usual report should mention it. */
    public boolean isPoor() {
        return gain().low() > POOR_GAIN;
    }

    List<Finding> findings() {
        return ranks.entrySet().stream()
                .map(rank -> finding(rank.getKey(), rank.getValue()))
                .toList();
    }

    private Finding finding(Location rank, Work work) {
        Estimate gain = gainOf(work, Prediction.REPORTED_SPEEDUP);
        Finding.Shape shape = gain.low() > 0
                ? Finding.Shape.PAYS_UNTIL
                : gain.high() < Judge.NOTHING_AT_MOST ? Finding.Shape.WORTH_NOTHING : Finding.Shape.NOT_ENOUGH_DATA;
        var curve = new Curve(List.of(), Curve.band(percent -> gainOf(work, percent)));
        double share = work.share / (mean * ranks.size());
        return new Finding(
                rank,
                0,
                gain,
                shape,
                0,
                curve,
                0,
                share,
                Stack.Activity.RUNNING,
                List.of(),
                List.of(),
                true,
                Makeup.UNKNOWN);
    }

    /** From making one rank faster. As long as it waits itself, the others may be the slowest in some steps. */
    private Estimate gainOf(Work work, int percent) {
        Work rival = work.equals(first) ? second : first;
        double saved = percent / 100.0 * work.share;
        double lead = work.share - rival.share;
        double doubt = 2 * Math.hypot(work.error, rival.error);
        return new Estimate(
                100 * Math.max(0, Math.min(saved, lead)),
                100 * Math.max(0, Math.min(saved, lead - (1 - work.share)) - doubt),
                100 * Math.min(percent / 100.0, Math.min(saved, 1 - rival.share) + doubt));
    }
}
