package causal.analysis.formats.data;

import causal.analysis.estimation.Curve;
import causal.analysis.estimation.Estimate;
import causal.analysis.estimation.Metric;
import causal.analysis.verdicts.Finding;
import causal.analysis.verdicts.Makeup;
import causal.analysis.verdicts.Ranking;
import causal.analysis.verdicts.WhatIf;
import causal.analysis.views.Coverage;
import causal.analysis.views.Explanations;
import causal.analysis.views.Names;
import causal.analysis.views.Outcome;
import causal.analysis.views.Report;
import causal.analysis.views.Units;
import causal.analysis.views.Wording;
import causal.core.Location;
import causal.core.LocationInfo;
import causal.core.Run;
import java.io.IOException;
import java.io.Writer;
import java.time.Instant;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** The whole report as JSON, for scripts and for the page. */
public final class JsonReport {
    private static final int FORMAT_VERSION = 1;
    private static final int UNTRIED_LISTED = 20;

    private final JsonWriter json;
    private final Report report;
    private final double spread;

    /** The spread multiplies each point's standard deviation. */
    public JsonReport(JsonWriter json, Report report, double spread) {
        this.json = json;
        this.report = report;
        this.spread = spread;
    }

    public static void write(Report report, double spread, Writer out) throws IOException {
        JsonWriter.document(out, true, json -> new JsonReport(json, report, spread).writeFields(report.metrics()));
    }

    public void writeFields(List<Metric> metrics) throws IOException {
        writeRunFields();
        json.objects("rankings", metrics, metric -> {
            writeSummary(metric);
            json.objects("findings", report.ranking(metric).findings(), finding -> writeFinding(metric, finding));
        });
    }

    /** All but the rankings. */
    public void writeRunFields() throws IOException {
        json.number("version", FORMAT_VERSION)
                .text("command", report.command())
                .text("extent", report.extent())
                .object("coverage", same -> writeCoverage(Coverage.of(report)))
                .objects("runs", report.profile().runs(), this::writeRun)
                .texts("notes", report.notes());
    }

    /** A ranking without its findings. */
    public void writeSummary(Metric metric) throws IOException {
        Ranking ranking = report.ranking(metric);
        json.text("point", metric.point())
                .text("measure", Wording.key(metric.measure()))
                .flag("automatic", report.profile().automaticPoints().contains(metric.point()))
                .text("title", report.title(metric))
                .number("baseline_ns", ranking.baselineNanos())
                .text("baseline", Wording.baseline(ranking))
                .flag("settled", ranking.settled())
                .text("headline", report.headline(metric))
                .text("effect", Wording.effect(metric))
                .texts("warnings", ranking.warnings())
                .objects("leads", report.leads(metric), lead -> {
                    writeFinding(metric, lead.finding());
                    json.texts("path", lead.path());
                });
        WhatIf outcome = report.whatIf(metric).orElse(null);
        if (outcome != null) json.object("what_if", same -> writeWhatIf(metric, outcome));
    }

    private void writeWhatIf(Metric metric, WhatIf outcome) throws IOException {
        json.objects(
                        "changes",
                        outcome.changes().entrySet(),
                        change -> json.text("location", change.getKey().name()).number("speedup", change.getValue()))
                .estimate("gain", outcome.gain())
                .text(
                        "next_limit",
                        outcome.nextLimit() == null ? "" : outcome.nextLimit().name())
                .text(
                        "next_location",
                        outcome.nextLine() == null ? "" : outcome.nextLine().name())
                .text("answer", Explanations.whatIf(outcome, report.ranking(metric), report.names()));
    }

    private void writeMakeup(Makeup makeup) throws IOException {
        json.number("own", 100 * makeup.own())
                .number("system_calls", 100 * makeup.systemCalls())
                .number("page_faults", 100 * makeup.pageFaults())
                .number("waits", 100 * makeup.waits())
                .objects(
                        "callees",
                        makeup.callees(),
                        callee -> json.text("function", callee.function())
                                .text("library", callee.library())
                                .number("share", 100 * callee.share()));
    }

    public void writeFinding(Metric metric, Finding finding) throws IOException {
        Location location = finding.location();
        json.number("rank", finding.rank() > 0 ? finding.rank() : Double.NaN);
        writeLocation(location);
        json.estimate("gain", finding.gain())
                .text("outcome", Outcome.of(report.ranking(metric), finding))
                .text("shape", Wording.key(finding.shape()))
                .number("knee", finding.shape() == Finding.Shape.PAYS_UNTIL ? finding.kneePercent() : Double.NaN)
                .number("seconds_needed", finding.secondsNeeded() > 0 ? finding.secondsNeeded() : Double.NaN)
                .number("sample_share", 100 * finding.sampleShare())
                .number("experiments", finding.experiments())
                .text("activity", Wording.key(finding.activity()))
                .text("verdict", Wording.verdict(finding))
                .text("basis", Wording.basis(finding))
                .texts("explanations", report.explanations(metric, finding))
                .texts("tags", Wording.tags(finding))
                .texts("caveats", finding.caveats())
                .objects("points", finding.curve().points(), this::writePoint)
                .object("fit", same -> writeFit(finding.curve().fit()))
                .objects(
                        "callers",
                        report.sampled().callers(location),
                        caller -> json.text("caller", caller.of())
                                .text("name", report.names().brief(caller.of()))
                                .number("share", 100 * caller.share()))
                .objects("call_sites", finding.callSites(), site -> writeFinding(metric, site));
        if (!finding.makeup().equals(Makeup.UNKNOWN)) json.object("time", same -> writeMakeup(finding.makeup()));
    }

    private void writeLocation(Location location) throws IOException {
        LocationInfo details = report.names().details(location);
        json.text("location", Names.full(location))
                .text("name", report.names().brief(location))
                .text("kind", Wording.key(location.kind()))
                .text("caller", location.caller())
                .text("file", details.file())
                .number("line", details.line() > 0 ? details.line() : Double.NaN)
                .text("function", details.function())
                .text("context", report.context(location))
                .text("mpi_ranks", report.mpiRanks(location))
                .text("source", details.sourceText().strip());
    }

    private void writePoint(Curve.Point point) throws IOException {
        json.number("speedup", point.speedupPercent())
                .estimate("gain", point.gain())
                .number("deviation", spread * point.deviation())
                .number("experiments", point.experiments());
    }

    private void writeFit(List<Estimate> fit) throws IOException {
        json.number("step", Curve.FIT_STEP_PERCENT)
                .numbers("gain", column(fit, Estimate::value))
                .numbers("gain_low", column(fit, Estimate::low))
                .numbers("gain_high", column(fit, Estimate::high));
    }

    private static double[] column(List<Estimate> fit, ToDoubleFunction<Estimate> part) {
        return fit.stream().mapToDouble(part).toArray();
    }

    private void writeCoverage(Coverage coverage) throws IOException {
        var hottest = coverage.untried().stream().limit(UNTRIED_LISTED).toList();
        json.number("locations_sampled", coverage.locationsSampled())
                .number(
                        "locations_tried",
                        coverage.locationsSampled() - coverage.untried().size())
                .number("share_tried", 100 * coverage.triedShare())
                .number("share_untried", 100 * coverage.untriedShare())
                .number("share_out_of_scope", 100 * coverage.outOfScopeShare())
                .objects("hottest_untried", hottest, hot -> {
                    writeLocation(hot.of());
                    json.number("sample_share", 100 * hot.share());
                });
    }

    private void writeRun(Run run) throws IOException {
        json.text(
                        "started",
                        Instant.EPOCH.plusNanos(run.info().startEpochNanos()).toString())
                .texts("command", run.info().command())
                .text("build", run.info().build())
                .text("mode", Wording.key(run.info().mode()))
                .text("sampler", run.info().sampler())
                .flag("end_to_end", run.info().endToEnd())
                .number("seconds", Report.lengthNanos(run) / Units.NANOS_PER_SECOND)
                .number("experiments", run.experiments().size());
    }
}
