package causal.analysis.views;

import causal.analysis.estimation.Estimate;
import causal.analysis.estimation.Metric;
import causal.analysis.verdicts.Finding;
import causal.analysis.verdicts.Ranking;
import causal.core.Location;
import causal.core.LocationInfo;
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

    /** The interval is NaN where it cannot be told. */
    public Estimate realGain() {
        double ratio = after.ranking().baselineNanos() / before.ranking().baselineNanos();
        double margin = before.metric.isRunTime()
                ? Double.NaN
                : ratio
                        * Math.hypot(
                                BaselineNoise.relativeMargin(before.report.profile(), before.metric),
                                BaselineNoise.relativeMargin(after.report.profile(), after.metric));
        return new Estimate(100 * (1 - ratio), 100 * (1 - ratio - margin), 100 * (1 - ratio + margin));
    }

    /** The earlier profile's leaders. */
    public List<Change> changes(int most) {
        double visitsBefore = before.visits();
        double visitsAfter = after.visits();
        return before.ranking().findings().stream()
                .filter(finding -> finding.rank() > 0 && finding.pays())
                .limit(most)
                .map(finding -> {
                    double speedup = speedupOf(finding.location(), visitsBefore, visitsAfter);
                    Estimate predicted = speedup >= NOTICEABLE_PERCENT
                            ? finding.curve().at(speedup).orElse(null)
                            : null;
                    return new Change(finding, speedup, predicted);
                })
                .toList();
    }

    /** A line that was rewritten is credited with what the function around it saved. */
    private double speedupOf(Location location, double visitsBefore, double visitsAfter) {
        Hotspots earlier = before.report.sampled();
        Hotspots later = after.report.sampled();
        double took = earlier.nanosIn(location) / visitsBefore;
        Optional<Location> same = counterpart(location);
        Location function = earlier.functionAround(location);
        double saved;
        if (same.isPresent()) {
            saved = took - later.nanosIn(same.get()) / visitsAfter;
        } else if (function != null && later.nanosInFunction(function) > 0) {
            saved = earlier.nanosInFunction(function) / visitsBefore - later.nanosInFunction(function) / visitsAfter;
        } else {
            return Double.NaN;
        }
        return took > 0 ? Math.min(100, 100 * saved / took) : Double.NaN;
    }

    /** Edits move lines, so a line is known by its function and its text where those were recorded. */
    private Optional<Location> counterpart(Location location) {
        LocationInfo was = before.report.names().details(location);
        boolean byText =
                location.kind() == Location.Kind.LINE && !was.sourceText().isBlank();
        List<Location> alike = after.report.sampled().hottest().stream()
                .map(Hotspots.Share::of)
                .filter(candidate -> byText ? readsAlike(was, candidate) : candidate.equals(location))
                .toList();
        return alike.size() == 1
                ? Optional.of(alike.get(0))
                : Optional.of(location).filter(alike::contains);
    }

    private boolean readsAlike(LocationInfo was, Location candidate) {
        LocationInfo now = after.report.names().details(candidate);
        return now.function().equals(was.function())
                && now.sourceText().strip().equals(was.sourceText().strip());
    }
}
