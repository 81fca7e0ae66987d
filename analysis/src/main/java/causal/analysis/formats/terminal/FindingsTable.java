package causal.analysis.formats.terminal;

import static java.util.stream.Collectors.joining;

import causal.analysis.estimation.Estimate;
import causal.analysis.estimation.Metric;
import causal.analysis.formats.terminal.Screen.Style;
import causal.analysis.verdicts.Finding;
import causal.analysis.views.Explanations;
import causal.analysis.views.Names;
import causal.analysis.views.Outcome;
import causal.analysis.views.Report;
import causal.analysis.views.Units;
import causal.analysis.views.Wording;
import causal.core.Stack;
import java.util.List;
import java.util.stream.Stream;

/** Findings on a terminal: a row of figures for each, and under it what they mean. */
final class FindingsTable {
    private static final int RANK_END = 3;
    private static final int NAME_START = 5;
    private static final int NAME_END = 34;
    private static final int GAIN_END = 43;
    private static final int INTERVAL_END = 59;
    private static final int CURVE_START = 61;
    private static final int CURVE_CELLS = 10;
    private static final String BARS = "▁▂▃▄▅▆▇█";

    /** Keeps noise from filling the height when nothing pays. */
    private static final double SMALLEST_SCALE_PERCENT = 10;

    private final Screen screen;
    private final Report report;
    private final Metric metric;
    private final List<Finding> findings;
    private final double scale;

    FindingsTable(Screen screen, Report report, Metric metric, List<Finding> findings) {
        this.screen = screen;
        this.report = report;
        this.metric = metric;
        this.findings = findings;
        scale = findings.stream()
                .filter(finding -> finding.pays() || finding.shape() == Finding.Shape.MAKES_WORSE)
                .flatMap(finding -> finding.curve().fit().stream())
                .mapToDouble(gain -> Math.min(100, Math.abs(gain.value())))
                .reduce(SMALLEST_SCALE_PERCENT, Math::max);
    }

    void print() {
        screen.putRight("#", Style.DIM, RANK_END).moveTo(NAME_START).put("location", Style.DIM);
        screen.putRight("gain", Style.DIM, GAIN_END).putRight("95 % interval", Style.DIM, INTERVAL_END);
        screen.moveTo(CURVE_START).put("curve", Style.DIM);
        screen.putRight("samples", Style.DIM, Screen.COLUMNS).endLine();
        for (int row = 0; row < findings.size(); row++) {
            if (row > 0) screen.endLine();
            printFinding(findings.get(row));
        }
    }

    private void printFinding(Finding finding) {
        Names names = report.names();
        screen.putRight(report.isRanked(finding) ? String.valueOf(finding.rank()) : "-", Style.PLAIN, RANK_END);
        printRow(names.brief(finding.location()), Style.BOLD, finding);
        String source = names.details(finding.location()).sourceText().strip();
        if (!source.isEmpty()) screen.moveTo(NAME_START).put(source, Style.CYAN).endLine();
        String tags =
                Wording.tags(finding).stream().map(tag -> "[" + tag + "] ").collect(joining());
        String context = report.context(finding.location());
        if (!(tags + context).isEmpty()) {
            screen.moveTo(NAME_START).put(context.isEmpty() ? tags.strip() : tags, Style.YELLOW);
            screen.put(context, Style.DIM).endLine();
        }
        screen.moveTo(NAME_START).paragraph(Outcome.withVerdict(report.ranking(metric), finding), Style.PLAIN);
        Stream.concat(
                        report.explanations(metric, finding).stream(),
                        report.leads(metric).stream()
                                .filter(lead -> lead.finding().equals(finding))
                                .map(Explanations::path))
                .filter(sentence -> !sentence.isEmpty())
                .forEach(sentence -> screen.moveTo(NAME_START).paragraph(sentence, Style.PLAIN));
        printCaveats(finding, List.of());
        for (Metric other : report.companions(metric)) {
            report.finding(other, finding.location())
                    .filter(same -> same.gain() != null)
                    .ifPresent(same -> printFigures(other, same));
        }
        for (Finding site : finding.callSites()) {
            printRow("└ from " + names.brief(site.location().caller()), Style.PLAIN, site);
            printCaveats(site, finding.caveats());
        }
        if (finding.activity() == Stack.Activity.DEVICE) printCallers(finding);
    }

    private void printRow(String name, Style style, Finding finding) {
        screen.moveTo(NAME_START);
        if (Screen.width(name) > NAME_END - NAME_START) {
            screen.paragraph(Screen.keepStart(name, 2 * (Screen.COLUMNS - NAME_START)), style);
        } else {
            screen.put(name, style);
        }
        printGain(finding, sparkline(finding));
        if (finding.sampleShare() > 0) screen.putRight(Units.share(finding.sampleShare()), Style.PLAIN, Screen.COLUMNS);
        screen.endLine();
    }

    private void printFigures(Metric other, Finding finding) {
        screen.moveTo(NAME_START).put("└ " + Wording.measure(other), Style.PLAIN, NAME_END);
        printGain(finding, Outcome.of(report.ranking(other), finding));
        screen.endLine();
    }

    private void printGain(Finding finding, String beside) {
        Estimate gain = finding.gain();
        if (gain == null) {
            screen.putRight("?", Style.DIM, GAIN_END);
            return;
        }
        Style style =
                finding.pays() ? Style.GREEN : finding.shape() == Finding.Shape.MAKES_WORSE ? Style.RED : Style.DIM;
        screen.putRight(Units.gain(gain.value()), style, GAIN_END);
        screen.putRight(Units.interval(gain), Style.PLAIN, INTERVAL_END);
        screen.moveTo(CURVE_START).put(beside, style);
    }

    /** A curve that makes things worse falls from the top; any other rises from the bottom. */
    private String sparkline(Finding finding) {
        List<Estimate> fit = finding.curve().fit();
        if (fit.isEmpty() || finding.shape() == Finding.Shape.NOT_ENOUGH_DATA) return "";
        int top = BARS.length() - 1;
        int zero = finding.shape() == Finding.Shape.MAKES_WORSE ? top : 0;
        StringBuilder bars = new StringBuilder();
        for (int cell = 1; cell <= CURVE_CELLS; cell++) {
            double gain = fit.get(cell * (fit.size() - 1) / CURVE_CELLS).value();
            bars.append(BARS.charAt((int) Math.max(0, Math.min(top, zero + Math.round(top * gain / scale)))));
        }
        return bars.toString();
    }

    private void printCaveats(Finding finding, List<String> alreadySaid) {
        Stream<String> caveats = finding.caveats().stream().filter(caveat -> !alreadySaid.contains(caveat));
        caveats.forEach(
                caveat -> screen.moveTo(NAME_START).put("! ", Style.YELLOW).paragraph(caveat, Style.YELLOW));
    }

    private void printCallers(Finding finding) {
        String callers = callers(report, finding);
        if (!callers.isEmpty()) screen.moveTo(NAME_START).paragraph(callers, Style.PLAIN);
    }

    /** A sentence that names the common callers, or empty. */
    static String callers(Report report, Finding finding) {
        String callers = report.sampled().callers(finding.location()).stream()
                .map(caller -> report.names().brief(caller.of()) + " (" + Units.share(caller.share()) + ")")
                .collect(joining(", "));
        return callers.isEmpty() ? "" : "Called from " + callers + ".";
    }
}
