package causal.analysis.formats.terminal;

import causal.analysis.estimation.Estimate;
import causal.analysis.estimation.Metric;
import causal.analysis.verdicts.Finding;
import causal.analysis.verdicts.Lead;
import causal.analysis.verdicts.Ranking;
import causal.analysis.views.Explanations;
import causal.analysis.views.Highlights;
import causal.analysis.views.Outcome;
import causal.analysis.views.Report;
import causal.analysis.views.Units;
import causal.analysis.views.Wording;
import causal.core.Stack;
import causal.core.TerminalText;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The terminal's report as GitHub's Markdown, for a ticket or a pull request. */
public final class MarkdownReport {
    private final Report report;
    private final StringBuilder out = new StringBuilder();

    private MarkdownReport(Report report) {
        this.report = report;
    }

    public static String render(Report report, List<Metric> metrics, int top) {
        MarkdownReport page = new MarkdownReport(report);
        page.block("# Causal profile" + (report.command().isEmpty() ? "" : " of " + text(report.command())));
        page.block(report.extent() + ".");
        Set<String> warnings = new LinkedHashSet<>();
        for (Metric metric : metrics) {
            page.addRanking(report.ranking(metric), top);
            warnings.addAll(report.ranking(metric).warnings());
        }
        if (metrics.isEmpty()) page.addHottest(top);
        warnings.addAll(report.notes());
        if (!warnings.isEmpty()) page.block("## Warnings");
        warnings.forEach(
                warning -> page.out.append("- Note: ").append(text(warning)).append('\n'));
        return page.out.toString().stripTrailing() + "\n";
    }

    private void addRanking(Ranking ranking, int top) {
        Metric metric = ranking.metric();
        List<Finding> shown = Highlights.of(ranking, top);
        block("## " + text(report.title(metric)) + ": " + Wording.baseline(ranking));
        block("**" + text(report.headline(metric)) + "**");
        report.whatIfAnswer(metric).ifPresent(answer -> block(text(answer)));
        row("#", "Location", "Gain", "95 % interval", "Samples", "Source", "Verdict");
        row("--:", "---", "--:", "--:", "--:", "---", "---");
        for (Lead lead : report.leads(metric)) {
            addFinding(
                    lead.finding(),
                    lead.finding().location().name() + " and what it calls",
                    (remarks(metric, lead.finding()) + " " + Explanations.path(lead)).strip());
        }
        for (Finding finding : shown) {
            addFinding(finding, report.names().brief(finding.location()), remarks(metric, finding));
            for (Finding site : finding.callSites()) {
                addFinding(
                        site, "└ from " + report.names().brief(site.location().caller()), remarks(metric, site));
            }
        }
        out.append('\n');
        block((Wording.legend(metric) + " " + Highlights.rest(ranking, shown)).strip());
    }

    private void addFinding(Finding finding, String name, String remarks) {
        Estimate gain = finding.gain();
        row(
                report.isRanked(finding) ? String.valueOf(finding.rank()) : "",
                text(name),
                gain == null ? "" : Units.gain(gain.value()),
                gain == null ? "" : Units.interval(gain),
                finding.sampleShare() > 0 ? text(Units.share(finding.sampleShare())) : "",
                text(report.names().details(finding.location()).sourceText().strip()),
                text(remarks));
    }

    private String remarks(Metric metric, Finding finding) {
        List<String> remarks = new ArrayList<>(List.of(Outcome.withVerdict(report.ranking(metric), finding)));
        if (!Wording.tags(finding).isEmpty()) remarks.add("(" + String.join(", ", Wording.tags(finding)) + ")");
        for (Metric other : report.companions(metric)) {
            report.finding(other, finding.location())
                    .map(Finding::gain)
                    .ifPresent(gain -> remarks.add(
                            "Gain in " + Wording.measure(other) + ": " + Units.gainWithInterval(gain) + "."));
        }
        if (finding.activity() == Stack.Activity.DEVICE) remarks.add(FindingsTable.callers(report, finding));
        String ranks = report.mpiRanks(finding.location());
        if (!ranks.isEmpty()) remarks.add("MPI ranks: " + ranks + ".");
        remarks.addAll(report.explanations(metric, finding));
        remarks.addAll(finding.caveats());
        return String.join(" ", remarks);
    }

    private void addHottest(int top) {
        block("**" + Wording.NO_EXPERIMENTS + "**");
        var hottest = report.sampled().hottest().stream().limit(top).toList();
        if (hottest.isEmpty()) return;
        block(Wording.HOTTEST);
        row("Samples", "Location");
        row("--:", "---");
        hottest.forEach(
                hot -> row(text(Units.share(hot.share())), text(report.names().brief(hot.of()))));
        out.append('\n');
    }

    private void block(String markdown) {
        out.append(markdown).append("\n\n");
    }

    private void row(String... cells) {
        out.append("| ").append(String.join(" | ", cells)).append(" |\n");
    }

    /** Escapes what could open inline markup, end a cell or become a link. Users' text never starts a line. */
    private static String text(String text) {
        return TerminalText.inert(text).replaceAll("[\\\\`*_\\[\\]<>|&~$#@]|:(?=//)|(?<=www)\\.", "\\\\$0");
    }
}
