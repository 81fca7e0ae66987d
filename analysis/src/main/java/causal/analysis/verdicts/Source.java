package causal.analysis.verdicts;

import causal.analysis.estimation.Curve;
import causal.analysis.estimation.Estimate;
import causal.analysis.estimation.Estimator;
import causal.analysis.estimation.Prediction;
import causal.core.Location;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * A measured target, from whose curve the gains of its parts are derived. That takes its parts to be worth the same for
 * each unit of their time. Where some were measured too, their disagreement widens every derived interval.
 */
final class Source {
    /** The spread of the parts' worth, as a share of it, before any has been checked. */
    private static final double FIRST_SPREAD = 0.03;

    private static final double FIRST_SPREAD_CHECKS = 2;
    /** A check with this error counts for a quarter, unless the spread is larger. */
    private static final double TELLING_ERROR = 0.15;

    private static final double MIXED_SPREAD = 0.12;
    private static final int ROUNDS = 6;
    /** For a portion that it only resembles. */
    private static final double FOREIGN_SPREAD = 0.15;

    private static final double NEARLY_ALL = 0.97;
    private static final double SKEW_MARGIN = 1.3;
    private static final double DISAGREEING_MARGINS = 1.5;
    private static final double DISAGREEING_SHARE = 0.3;

    final Finding finding;
    final Portion whole = new Portion();
    private final Estimator estimator;
    private final List<Check> checks = new ArrayList<>();
    private double spread = FIRST_SPREAD;

    /** A measured part against its derived gain, both as shares of its worth. */
    private record Check(double difference, double variance, boolean isOfALine) {}

    Source(Finding finding, Estimator estimator) {
        this.finding = finding;
        this.estimator = estimator;
    }

    boolean isContext() {
        return finding.location().kind() == Location.Kind.CONTEXT;
    }

    boolean holds(Portion portion) {
        return portion.nanosIn.getOrDefault(this, 0.0) >= 0.9 * portion.nanos;
    }

    /** Compares a measured part with what would be derived for it, and returns whether they clearly differ. */
    boolean check(Source part) {
        int percent = Prediction.REPORTED_SPEEDUP;
        Estimate measured = part.at(percent);
        Estimate derived = derive(part.whole, percent, 0);
        double scale = scale(part.whole, percent, derived.value());
        double difference = measured.value() - derived.value();
        double margin = Math.hypot(measured.high() - measured.low(), derived.high() - derived.low()) / 2;
        checks.add(new Check(
                difference / scale,
                Math.pow(margin / 2 / scale, 2),
                !part.finding.location().isWide()));
        return Math.abs(difference) > Math.max(DISAGREEING_MARGINS * margin, DISAGREEING_SHARE * scale);
    }

    /**
     * Call it after all checks. Lines that disagreed with a target around this one count too: taking them out is no
     * reason to trust the others.
     */
    void estimateSpread(Stream<Source> around) {
        List<Check> all = Stream.concat(
                        checks.stream(),
                        around.flatMap(source -> source.checks.stream()).filter(Check::isOfALine))
                .toList();
        double squared = 1;
        for (int round = 0; round < ROUNDS; round++) {
            double squares = FIRST_SPREAD_CHECKS * FIRST_SPREAD * FIRST_SPREAD;
            double weights = FIRST_SPREAD_CHECKS;
            for (Check check : all) {
                double weight = Math.pow(1 + check.variance / Math.max(squared, TELLING_ERROR * TELLING_ERROR), -2);
                squares += weight * (check.difference * check.difference - check.variance);
                weights += weight;
            }
            squared = Math.max(FIRST_SPREAD * FIRST_SPREAD, squares / weights);
        }
        // A wrong guess mixes parts that are worth all with parts that are worth nothing, and the checks go to the
        // first.
        spread = Math.sqrt(squared) + squared / MIXED_SPREAD;
    }

    /** The gain from taking this percentage off the portion. */
    Estimate derive(Portion portion, double percent) {
        return derive(portion, percent, holds(portion) ? spread : Math.hypot(spread, FOREIGN_SPREAD));
    }

    private Estimate derive(Portion portion, double percent, double spread) {
        double dose = percent * portion.nanos / whole.nanos;
        Estimate gain = at(dose);
        // The more of the whole it is, the less it can differ from the whole.
        double freedom = holds(portion) ? Math.sqrt(Math.max(0, 1 - portion.nanos / whole.nanos)) : 1;
        double face = percent * estimator.shareOf(portion.nanos);
        double doubt = Math.hypot(
                2 * spread * freedom * scale(portion, percent, gain.value()),
                SKEW_MARGIN * portion.skewFrom(whole) * face);
        double below = Math.hypot(
                gain.value() - gain.low(),
                freedom * (gain.value() - at(dose * portion.leastFactor()).value()));
        double above = Math.hypot(
                gain.high() - gain.value(),
                freedom * (at(dose * portion.mostFactor()).value() - gain.value()));
        // A line that runs only for the slow requests may bring all of a tail's gain, and then the others bring none.
        if (estimator.evidence.gauge.isTail() && portion.nanos < NEARLY_ALL * whole.nanos)
            return new Estimate(
                    gain.value(),
                    Math.min(0, gain.low()),
                    Math.max(gain.high(), at(percent).high()));
        double high = gain.value() + Math.hypot(above, doubt);
        if (estimator.evidence.gauge.isThroughput())
            high = Math.min(high, Math.max(gain.high(), face * portion.mostFactor()));
        return new Estimate(
                gain.value(), Math.max(Math.min(0, gain.low()), gain.value() - Math.hypot(below, doubt)), high);
    }

    /** What the spread is a share of: the gain, or for worthless code a part of what an ordinary profiler promises. */
    private double scale(Portion portion, double percent, double gain) {
        double face = percent * estimator.shareOf(portion.nanos) / Math.max(1, estimator.shareOf(whole.nanos));
        return Math.max(Math.abs(gain), face / 2);
    }

    /** The gain for each percent of the whole, before any knee. */
    double slope() {
        return at(Curve.FIT_STEP_PERCENT).value() / Curve.FIT_STEP_PERCENT;
    }

    Estimate at(double percent) {
        Estimate gain = finding.curve().at(Math.min(100, percent)).orElseThrow();
        // Noise around nothing would add up over hundreds of lines.
        boolean isNothing = finding.shape() == Finding.Shape.WORTH_NOTHING
                && gain.low() <= 0
                && gain.value() < percent * estimator.shareOf(whole.nanos) / 4;
        return isNothing ? new Estimate(0, gain.low(), Math.max(0, gain.high())) : gain;
    }
}
