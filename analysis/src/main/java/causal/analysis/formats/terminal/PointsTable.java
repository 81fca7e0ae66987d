package causal.analysis.formats.terminal;

import causal.analysis.estimation.Curve;
import causal.analysis.estimation.Metric;
import causal.analysis.formats.terminal.Screen.Style;
import causal.analysis.verdicts.Finding;
import causal.analysis.views.Report;
import causal.analysis.views.Units;
import java.util.List;

/** What was measured at each speedup, before any fit: the figures that --validate compares. */
public final class PointsTable {
    private static final int SPEEDUP_END = 11;
    private static final int GAIN_END = 23;
    private static final int INTERVAL_END = 42;
    private static final int DEVIATION_END = 54;
    private static final int EXPERIMENTS_END = 68;

    private PointsTable() {}

    /** Leaves out points with too few experiments, and then curves with too few points. */
    public static String render(Report report, double spread, int fewestPoints, int fewestExperiments, boolean colour) {
        Screen screen = new Screen(colour);
        for (Metric metric : report.onePerPoint()) {
            for (Finding finding : report.ranking(metric).findings()) {
                List<Curve.Point> points = finding.curve().points().stream()
                        .filter(point -> point.experiments() >= fewestExperiments)
                        .toList();
                if (points.isEmpty() || points.size() < fewestPoints) continue;
                screen.endLine().paragraph(report.names().brief(finding.location()), Style.BOLD);
                screen.paragraph(report.title(metric), Style.PLAIN);
                row(screen, Style.DIM, "speedup", "gain", "95 % interval", "deviation", "experiments");
                for (Curve.Point point : points) {
                    row(
                            screen,
                            Style.PLAIN,
                            point.speedupPercent() + " %",
                            Units.gain(point.gain().value()),
                            Units.interval(point.gain()),
                            Units.decimal(spread * point.deviation()),
                            String.valueOf(point.experiments()));
                }
            }
        }
        return screen.toString();
    }

    private static void row(Screen screen, Style style, String... cells) {
        int[] ends = {SPEEDUP_END, GAIN_END, INTERVAL_END, DEVIATION_END, EXPERIMENTS_END};
        for (int i = 0; i < ends.length; i++) screen.putRight(cells[i], style, ends[i]);
        screen.endLine();
    }
}
