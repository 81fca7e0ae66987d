package causal.analysis.views;

import causal.analysis.estimation.Estimate;
import causal.analysis.estimation.Metric;
import causal.analysis.verdicts.Finding;
import causal.analysis.verdicts.Ranking;

/** What a gain would make of the figure that the user knows. A gain of 39 % is 64 % more visits, so it is never alone. */
public final class Outcome {
    /** Beyond this the rate would be a guess at how small the rest is. */
    private static final double LARGEST_GAIN = 99;

    private static final double SMALLEST_GAIN = 0.5;

    private Outcome() {}

    /** As in "429 → 703 visits a second" or "8.8 → 4.6 ms". Empty if there is no figure to start from. */
    public static String of(Ranking ranking, double gain) {
        double before = ranking.baselineNanos();
        double after = before * (1 - gain / 100);
        if (!(before > 0 && Double.isFinite(after) && gain <= LARGEST_GAIN)) return "";
        if (!isRate(ranking.metric())) return durations(before, after);
        if (before >= Units.NANOS_PER_SECOND) return durations(before, after) + " a visit";
        return Units.threeDigits(Units.NANOS_PER_SECOND / before) + " → "
                + Units.threeDigits(Units.NANOS_PER_SECOND / after) + " visits a second";
    }

    /** At half the location's time. Empty unless that surely changes something. */
    public static String of(Ranking ranking, Finding finding) {
        Estimate gain = finding.gain();
        boolean isSure = finding.pays() || finding.shape() == Finding.Shape.MAKES_WORSE;
        return gain == null || !isSure || Math.abs(gain.value()) < SMALLEST_GAIN ? "" : of(ranking, gain.value());
    }

    /** The verdict, after what the figure would become. */
    public static String withVerdict(Ranking ranking, Finding finding) {
        String outcome = of(ranking, finding);
        return (outcome.isEmpty() ? "" : outcome + ". ") + Wording.verdict(finding);
    }

    /** Goes on from "If it took half its time", and says what a gain is. */
    static String sentence(Ranking ranking, Estimate gain) {
        String outcome = of(ranking, gain.value());
        String figure = "%s %% (%s)".formatted(Units.decimal(gain.value()), Units.interval(gain));
        String falling = falling(ranking.metric());
        if (outcome.isEmpty()) return ", " + falling + " would fall by " + figure + ". That share is called the gain.";
        return ": " + outcome + ". That is a gain of " + figure + ", the share by which " + falling + " would fall.";
    }

    /** That of which a gain is a share. */
    public static String falling(Metric metric) {
        return metric.isRunTime() ? "the run time" : isRate(metric) ? "the time per visit" : Wording.measure(metric);
    }

    public static boolean isRate(Metric metric) {
        return !metric.isRunTime() && metric.measure() == Metric.Measure.THROUGHPUT;
    }

    private static String durations(double before, double after) {
        String from = Units.duration(before);
        String to = Units.duration(after);
        String unit = to.substring(to.indexOf(' '));
        return (from.endsWith(unit) ? from.substring(0, from.indexOf(' ')) : from) + " → " + to;
    }
}
