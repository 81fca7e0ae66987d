package causal.analysis.commands;

import causal.analysis.estimation.Curve;
import causal.analysis.estimation.Estimate;
import causal.analysis.estimation.Metric;
import causal.analysis.verdicts.Finding;
import causal.analysis.views.Report;
import causal.analysis.views.Units;
import com.google.re2j.Pattern;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A claim that one curve has about the expected gain at one speedup. Gains and tolerance are in percent. */
record Assertion(Pattern location, Pattern point, int speedupPercent, double expected, double tolerance) {
    /** How one matching curve fared. */
    record Outcome(boolean holds, String explanation) {}

    /**
     * Gives an outcome for each curve that matches and has a figure at the speedup.
     *
     * @param spread multiplies the standard deviations that widen the tolerance
     * @param noisy add the larger deviation to the tolerance, instead of a square root
     */
    List<Outcome> check(Report report, double spread, boolean noisy) {
        List<Outcome> outcomes = new ArrayList<>();
        for (Metric metric : report.onePerPoint()) {
            if (!point.matcher(metric.point()).find()) continue;
            for (Finding finding : report.ranking(metric).findings()) {
                if (!location.matcher(finding.location().name()).find()) continue;
                Curve curve = finding.curve();
                Optional<Double> gain = measured(curve, speedupPercent)
                        .map(measured -> measured.gain().value())
                        .or(() -> curve.at(speedupPercent).map(Estimate::value));
                if (gain.isEmpty()) continue;
                double allowed =
                        widened(spread * deviation(curve, 0), spread * deviation(curve, speedupPercent), noisy);
                outcomes.add(new Outcome(
                        Math.abs(gain.get() - expected) <= allowed,
                        "%s, %d %% faster, gains %s at \"%s\"; expected %s ± %s"
                                .formatted(
                                        report.names().brief(finding.location()),
                                        speedupPercent,
                                        Units.gain(gain.get()),
                                        metric.point(),
                                        Units.decimal(expected),
                                        Units.decimal(allowed))));
            }
        }
        return outcomes;
    }

    /** The rule of AMD's validator. */
    double widened(double baselineDeviation, double deviation, boolean noisy) {
        if (noisy) return tolerance + Math.max(baselineDeviation, deviation);
        if (baselineDeviation > tolerance) return tolerance + Math.sqrt(baselineDeviation);
        return deviation > 1 ? tolerance + Math.sqrt(deviation) : tolerance;
    }

    private static Optional<Curve.Point> measured(Curve curve, int percent) {
        return curve.points().stream()
                .filter(each -> each.speedupPercent() == percent)
                .findFirst();
    }

    private static double deviation(Curve curve, int percent) {
        return measured(curve, percent)
                .map(Curve.Point::deviation)
                .filter(Double::isFinite)
                .orElse(0.0);
    }
}
