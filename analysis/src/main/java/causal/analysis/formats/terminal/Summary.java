package causal.analysis.formats.terminal;

import causal.analysis.verdicts.Ranking;
import causal.analysis.views.Highlights;
import causal.analysis.views.Report;
import causal.core.Profile;

/** The short report that ends a run. */
public final class Summary {
    private Summary() {}

    /**
     * The first findings for the default metric, as whole lines of at most 80 columns. Without usable experiments it
     * gives the hottest locations, and without samples nothing. The runs' notes are left to the caller.
     */
    public static String topFindings(Profile profile, int count, boolean colour) {
        Report report = new Report(profile);
        Screen screen = new Screen(colour);
        if (!report.metrics().isEmpty()) {
            Ranking ranking = report.ranking(report.metrics().get(0));
            TerminalReport.printRanking(screen, report, ranking, Highlights.first(ranking, count));
            TerminalReport.printWarnings(screen, ranking.warnings());
        } else if (!report.sampled().hottest().isEmpty()) {
            TerminalReport.printHottest(screen, report, count);
        }
        return screen.toString();
    }
}
