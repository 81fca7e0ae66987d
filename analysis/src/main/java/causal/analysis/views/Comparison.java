package causal.analysis.views;

import causal.analysis.estimation.Estimate;
import causal.analysis.estimation.Metric;
import causal.analysis.verdicts.Finding;
import causal.analysis.verdicts.Ranking;
import causal.core.Location;
import causal.core.Run;
import causal.core.Tally;
import causal.core.Throughput;
import causal.core.UserError;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Two profiles around a change: what was predicted, and what came of it. */
public record Comparison(Side before, Side after) {
    /** One of the two profiles, with the metric that they share. */
    public record Side(Report report, Metric metric) {
        public Ranking ranking() {
            return report.ranking(metric);
        }

        Interference interference() {
            return Interference.of(report.profile());
        }

        /** NaN where the profile counted no visits beside its samples. */
        double visits() {
            if (metric.isRunTime())
                return report.profile().runs().stream().filter(Run::isUnmarked).count();
            double visits = 0;
            for (Run run : report.profile().runs()) {
                for (Tally tally : run.tallies()) {
                    for (Throughput point : tally.visits()) {
                        if (point.point().equals(metric.point())) visits += (double) point.visits();
                    }
                }
            }
            return visits > 0 ? visits : Double.NaN;
        }
    }

    /**
     * What became of a location that promised a gain.
     *
     * @param speedupPercent how much less time it takes for each visit now; NaN where the samples cannot tell
     * @param predicted the gain that the earlier curve gives for that speedup; null unless it got faster
     */
    public record Change(
            Finding finding,
            double speedupPercent,
            @Nullable Estimate predicted) {}

    /** Below this, a difference in sampled time is taken for noise. */
    public static final double NOTICEABLE_PERCENT = 5;

    public static Comparison of(Report before, Report after) {
        if (before.metrics().isEmpty() || after.metrics().isEmpty()) {
            throw new UserError(
                    "the profile " + (before.metrics().isEmpty() ? "before" : "after")
                            + " the change has no usable experiments.",
                    "Report on it alone to see why.");
        }
        Optional<Metric> shared =
                before.metrics().stream().filter(after.metrics()::contains).findFirst();
        Metric earlier = shared.orElse(before.metrics().get(0));
        Metric later = shared.orElse(after.metrics().get(0));
        if (shared.isEmpty()
                && !(before.onePerPoint().size() == 1 && after.onePerPoint().size() == 1 && moved(earlier, later))) {
            throw new UserError(
                    "the two profiles have no progress point in common.",
                    "Give the point the same name in both versions of the program.");
        }
        Comparison comparison = new Comparison(new Side(before, earlier), new Side(after, later));
        if (!(comparison.before.ranking().baselineNanos() > 0
                && comparison.after.ranking().baselineNanos() > 0)) {
            throw new UserError(
                    "one of the two profiles has no baseline experiments.",
                    "Profile it again with 0 among the speedups.");
        }
        return comparison;
    }

    /** An unnamed point goes by its file and line, and an edit above it moves the line. */
    private static boolean moved(Metric earlier, Metric later) {
        return earlier.measure() == later.measure()
                && earlier.point()
                        .replaceFirst(":[0-9]+$", "")
                        .equals(later.point().replaceFirst(":[0-9]+$", ""));
    }

    /** The interval is NaN where it cannot be told. It holds what a difference in other programs' load may explain. */
    public Estimate realGain() {
        double ratio = after.ranking().baselineNanos() / before.ranking().baselineNanos();
        double margin = before.metric.isRunTime()
                ? Double.NaN
                : ratio
                        * Math.hypot(
                                BaselineNoise.relativeMargin(before.report.profile(), before.metric),
                                BaselineNoise.relativeMargin(after.report.profile(), after.metric));
        double alone = ratio / disturbance();
        return new Estimate(
                100 * (1 - ratio),
                100 * (1 - Math.max(ratio, alone) - margin),
                100 * (1 - Math.min(ratio, alone) + margin));
    }

    /** How many times as much other programs may have slowed the later runs as the earlier ones. */
    private double disturbance() {
        Interference earlier = before.interference();
        Interference later = after.interference();
        boolean isKnown = earlier.processors() > 0 && later.processors() > 0;
        return isKnown ? (1 + later.mostSlowing()) / (1 + earlier.mostSlowing()) : 1;
    }

    /** Empty unless the machine's other load differed enough to matter. */
    public Optional<String> unevenLoad() {
        if (Math.abs(disturbance() - 1) < NOTICEABLE_PERCENT / 100) return Optional.empty();
        Interference earlier = before.interference();
        Interference later = after.interference();
        return Optional.of(
                ("Other programs and the hypervisor took %s of the machine before, and %s after. The interval"
                                + " allows for that; profile both on a quiet machine to narrow it.")
                        .formatted(
                                earlier.percent(earlier.others() + earlier.stolen()),
                                later.percent(later.others() + later.stolen())));
    }

    /** The earlier profile's leaders. */
    public List<Change> changes(int most) {
        return before.ranking().findings().stream()
                .filter(finding -> finding.rank() > 0 && finding.pays())
                .limit(most)
                .map(finding -> {
                    double speedup = speedupOf(finding.location());
                    Estimate predicted = speedup >= NOTICEABLE_PERCENT
                            ? finding.curve().at(speedup).orElse(null)
                            : null;
                    return new Change(finding, speedup, predicted);
                })
                .toList();
    }

    private double speedupOf(Location location) {
        Location function = before.report.sampled().functionAround(location);
        List<LineChanges.Line> earlier = LineChanges.in(before, function);
        List<LineChanges.Line> later = LineChanges.in(after, function);
        // It may have been renamed or inlined.
        if (later.isEmpty()) return Double.NaN;
        double saved = LineChanges.savedNanos(earlier, later).getOrDefault(location, Double.NaN);
        return earlier.stream()
                .filter(line -> line.info().location().equals(location))
                .mapToDouble(line -> Math.min(100, 100 * saved / line.nanos()))
                .findFirst()
                .orElse(Double.NaN);
    }
}
