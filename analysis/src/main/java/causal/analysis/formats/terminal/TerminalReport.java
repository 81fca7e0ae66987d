package causal.analysis.formats.terminal;

import static java.util.stream.Collectors.joining;

import causal.analysis.estimation.Metric;
import causal.analysis.formats.terminal.Screen.Style;
import causal.analysis.verdicts.Finding;
import causal.analysis.verdicts.Lead;
import causal.analysis.verdicts.Ranking;
import causal.analysis.views.Highlights;
import causal.analysis.views.Hotspots.Share;
import causal.analysis.views.Names;
import causal.analysis.views.Report;
import causal.analysis.views.Units;
import causal.analysis.views.Wording;
import causal.core.Arguments;
import causal.core.Location;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The default report: the answer, the table behind it, then what to beware of. */
public final class TerminalReport {
    private static final int OTHER_POINTS_NAMED = 8;
    private static final int SHARE_END = 8;

    private TerminalReport() {}

    /** Gives a table for each of the metrics. */
    public static String render(Report report, List<Metric> metrics, int top, boolean colour) {
        Screen screen = new Screen(colour);
        if (!report.command().isEmpty())
            screen.put(report.command(), Style.BOLD).endLine();
        screen.put(report.extent(), Style.DIM).endLine().endLine();
        Set<String> warnings = new LinkedHashSet<>();
        for (Metric metric : metrics) {
            Ranking ranking = report.ranking(metric);
            List<Finding> shown = Highlights.of(ranking, top);
            printRanking(screen, report, ranking, shown);
            String rest = Highlights.rest(ranking, shown);
            if (!rest.isEmpty()) screen.endLine().paragraph(rest, Style.DIM);
            screen.endLine();
            warnings.addAll(ranking.warnings());
        }
        if (metrics.isEmpty()) {
            screen.paragraph(Wording.NO_EXPERIMENTS, Style.BOLD);
            printWarnings(screen, report.notes());
            if (!report.sampled().isEmpty()) printHottest(screen.endLine(), report, top);
            return screen.toString();
        }
        screen.paragraph(Wording.legend(metrics.get(0)), Style.DIM);
        screen.paragraph("Curve: that gain as the location gets 10 % to 100 % faster.", Style.DIM);
        if (report.ranking(metrics.get(0)).findings().stream().anyMatch(Finding::isDerived))
            screen.paragraph(Wording.DERIVED, Style.DIM);
        if (report.command().contains(Arguments.HIDDEN)) screen.paragraph(Wording.HIDDEN_ARGUMENTS, Style.DIM);
        printOtherPoints(screen, report, metrics);
        warnings.addAll(report.notes());
        printWarnings(screen, List.copyOf(warnings));
        return screen.toString();
    }

    static void printRanking(Screen screen, Report report, Ranking ranking, List<Finding> shown) {
        Metric metric = ranking.metric();
        String others = report.companions(metric).stream()
                .map(other -> "; " + Wording.measure(other) + " " + Wording.baseline(report.ranking(other)))
                .collect(joining());
        screen.paragraph(report.title(metric) + ": " + Wording.baseline(ranking) + others, Style.PLAIN);
        screen.paragraph(report.headline(metric), Style.BOLD);
        report.whatIfAnswer(metric).ifPresent(answer -> screen.endLine().paragraph(answer, Style.BOLD));
        List<Finding> leads = report.leads(metric).stream()
                .map(Lead::finding)
                .limit(Math.max(1, shown.size() / 2))
                .toList();
        if (!leads.isEmpty()) {
            new FindingsTable(screen.endLine(), report, metric, leads).print();
            screen.endLine().paragraph(Wording.THINLY_SPREAD, Style.PLAIN);
        }
        if (!shown.isEmpty()) new FindingsTable(screen.endLine(), report, metric, shown).print();
    }

    public static void printHottest(Screen screen, Report report, int top) {
        List<Share<Location>> hottest = report.sampled().hottest();
        if (hottest.isEmpty()) {
            screen.paragraph("No sample fell in the code that is in scope.", Style.PLAIN);
            return;
        }
        screen.paragraph(Wording.HOTTEST, Style.PLAIN);
        Names names = report.names();
        for (Share<Location> hot : hottest.subList(0, Math.min(top, hottest.size()))) {
            screen.putRight(Units.share(hot.share()), Style.PLAIN, SHARE_END).moveTo(SHARE_END + 2);
            screen.put(names.brief(hot.of()), Style.BOLD);
            String source = names.details(hot.of()).sourceText().strip();
            String beside = source.isEmpty() ? names.context(hot.of()) : source;
            if (!beside.isEmpty()) screen.put("  " + beside, source.isEmpty() ? Style.DIM : Style.CYAN);
            screen.endLine();
        }
    }

    static void printWarnings(Screen screen, List<String> warnings) {
        if (!warnings.isEmpty()) screen.endLine();
        warnings.forEach(warning -> screen.put("! ", Style.YELLOW).paragraph(warning, Style.PLAIN));
    }

    private static void printOtherPoints(Screen screen, Report report, List<Metric> shown) {
        List<String> others = report.onePerPoint().stream()
                .filter(metric -> !shown.contains(metric))
                .map(metric -> report.names().brief(metric.point()))
                .toList();
        if (others.isEmpty()) return;
        String named = others.stream().limit(OTHER_POINTS_NAMED).collect(joining(", "));
        String more =
                others.size() > OTHER_POINTS_NAMED ? " and " + (others.size() - OTHER_POINTS_NAMED) + " more" : "";
        screen.paragraph("Other progress points, to choose with -p: " + named + more + ".", Style.DIM);
    }
}
