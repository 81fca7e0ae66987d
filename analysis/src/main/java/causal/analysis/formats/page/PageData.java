package causal.analysis.formats.page;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import causal.analysis.estimation.Metric;
import causal.analysis.formats.data.JsonReport;
import causal.analysis.formats.data.JsonWriter;
import causal.analysis.verdicts.Finding;
import causal.analysis.verdicts.Overlaps;
import causal.analysis.verdicts.StackGain;
import causal.analysis.views.CallTree;
import causal.analysis.views.Highlights;
import causal.analysis.views.Interference;
import causal.analysis.views.Outcome;
import causal.analysis.views.Report;
import causal.analysis.views.Wording;
import causal.core.Location;
import causal.core.LocationInfo;
import java.io.IOException;
import java.io.StringWriter;
import java.io.Writer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;

/**
 * The page's data, in pieces that it parses only when they are shown. Users' text reaches the page as JSON strings, in
 * which nothing can end a script element.
 */
final class PageData {
    private static final int MOST_METRICS = 24;
    private static final int MOST_LINES = 2500;
    private static final int MOST_OTHER_ROWS = 500;
    private static final double MILLION = 1e6;

    private final Report report;
    private final Writer out;
    private final List<Metric> metrics;
    private final List<Finding> shown = new ArrayList<>();

    PageData(Report report, Writer out) {
        this.report = report;
        this.out = out;
        metrics = report.metrics().stream().limit(MOST_METRICS).toList();
    }

    /** The first that has a gain to show. */
    static int firstMetric(Report report) {
        for (int i = 0; i < Math.min(MOST_METRICS, report.metrics().size()); i++) {
            if (report.ranking(report.metrics().get(i)).findings().stream().anyMatch(Finding::pays)) return i;
        }
        return 0;
    }

    void write(boolean light) throws IOException {
        for (int i = 0; i < metrics.size(); i++) {
            Metric metric = metrics.get(i);
            Overlaps overlaps = report.overlaps(metric);
            for (Location.Kind view : viewsOf(metric))
                writeRows("rows-" + i + "-" + Wording.key(view), metric, view, overlaps);
            piece("tree-" + i, json -> writeTree(json, CallTree.of(report.stackGains(metric))));
            piece("overlaps-" + i, json -> writeOverlaps(json, overlaps));
        }
        piece("sources", this::writeSources);
        piece("data", json -> {
            new JsonReport(json, report, 1).writeRunFields();
            json.objects("rankings", metrics, metric -> writeRanking(json, metric))
                    .number("metrics_left_out", report.metrics().size() - metrics.size())
                    .number("first_metric", firstMetric(report))
                    .text("first_view", Wording.key(report.view()))
                    .text("no_experiments", Wording.NO_EXPERIMENTS)
                    .text("machine", Interference.of(report.profile()).sentence())
                    .flag("light", light);
            Timeline.write(json, report);
        });
    }

    private List<Location.Kind> viewsOf(Metric metric) {
        return Arrays.stream(Location.Kind.values())
                .filter(view -> view == report.view()
                        || (view != Location.Kind.CONTEXT
                                && !report.ranking(metric, view).findings().isEmpty()))
                .toList();
    }

    private void piece(String id, JsonWriter.Fields fields) throws IOException {
        var text = new StringWriter();
        JsonWriter.document(text, false, fields);
        out.write("<script id=\"" + id + "\" type=\"application/json\">");
        out.write(text.toString().replace("<", "\\u003c"));
        out.write("</script>\n");
    }

    private void writeRanking(JsonWriter json, Metric metric) throws IOException {
        new JsonReport(json, report, 1).writeSummary(metric);
        json.text("falling", Outcome.falling(metric))
                .flag("is_rate", Outcome.isRate(metric))
                .text("longer_run", Wording.longerRun(report.ranking(metric, Location.Kind.LINE)))
                .texts("views", viewsOf(metric).stream().map(Wording::key).toList());
    }

    private void writeRows(String id, Metric metric, Location.Kind view, Overlaps overlaps) throws IOException {
        List<Finding> all = report.ranking(metric, view).findings();
        List<Finding> kept = Highlights.bestAndHottest(all, view == Location.Kind.LINE ? MOST_LINES : MOST_OTHER_ROWS);
        shown.addAll(kept);
        Map<Location, int[]> parts = overlaps.partsOfRows(view);
        piece(id, json -> {
            var findings = new JsonReport(json, report, 1);
            json.number("left_out", all.size() - kept.size()).objects("findings", kept, finding -> {
                findings.writeFinding(metric, finding);
                json.numbers(
                        "parts",
                        Arrays.stream(parts.getOrDefault(finding.location(), new int[0]))
                                .asDoubleStream()
                                .toArray());
            });
        });
    }

    /** In columns, since a large tree has tens of thousands of frames. */
    private void writeTree(JsonWriter json, List<CallTree.Frame> frames) throws IOException {
        Map<CallTree.Step, Integer> steps = new LinkedHashMap<>();
        frames.forEach(frame -> steps.putIfAbsent(frame.step, steps.size()));
        json.objects("steps", steps.keySet(), step -> {
                    json.text("name", step.isLine() ? report.names().brief(step.name()) : step.name());
                    if (step.isLine()) json.text("line", step.name());
                })
                .numbers("step", column(frames, frame -> steps.getOrDefault(frame.step, 0)))
                .numbers("parent", column(frames, frame -> frame.parent))
                .numbers("gain_ppm", column(frames, frame -> Math.round(frame.gain() * MILLION / 100)))
                .numbers("sure_ppm", column(frames, frame -> Math.round(frame.sureGain() * MILLION / 100)));
        for (StackGain.Worth worth : StackGain.Worth.values())
            json.numbers(Wording.key(worth) + "_us", column(frames, frame -> Math.round(frame.nanos(worth) / 1e3)));
    }

    private static void writeOverlaps(JsonWriter json, Overlaps overlaps) throws IOException {
        json.objects(
                        "targets",
                        overlaps.targets(),
                        target -> json.numbers("gain", target.gains()).flag("is_rival", target.isRival()))
                .numbers("target", column(overlaps.parts(), Overlaps.Part::target))
                .numbers("share_ppm", column(overlaps.parts(), part -> part.share() * MILLION));
    }

    private static <T> double[] column(List<T> items, ToDoubleFunction<T> part) {
        return items.stream().mapToDouble(part).toArray();
    }

    private void writeSources(JsonWriter json) throws IOException {
        Map<String, List<LocationInfo>> byFile = shown.stream()
                .map(finding -> report.names().details(finding.location()))
                .filter(details -> details.line() > 0 && !details.sourceText().isBlank())
                .distinct()
                .collect(groupingBy(LocationInfo::file, TreeMap::new, toList()));
        json.objects("sources", byFile.entrySet(), file -> {
            SourceExcerpts.Excerpt excerpt = SourceExcerpts.of(file.getKey(), file.getValue());
            json.text("file", file.getKey()).flag("current", excerpt.current()).object("lines", lines -> {
                for (var line : excerpt.lines().entrySet())
                    lines.text(line.getKey().toString(), line.getValue());
            });
        });
    }
}
