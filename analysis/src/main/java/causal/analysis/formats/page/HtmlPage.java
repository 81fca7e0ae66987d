package causal.analysis.formats.page;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import causal.analysis.estimation.Metric;
import causal.analysis.formats.data.JsonReport;
import causal.analysis.formats.data.JsonWriter;
import causal.analysis.views.Report;
import causal.core.LocationInfo;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.io.Writer;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One file that works offline: the template, with its styles, scripts and the report's JSON set into it. */
public final class HtmlPage {
    private static final Pattern SLOT = Pattern.compile("\\{\\{([\\w./-]+)}}");
    private static final int MOST_METRICS = 24;

    private HtmlPage() {}

    public static void write(Report report, boolean light, Writer out) throws IOException {
        String template = resource("page.html");
        Matcher slot = SLOT.matcher(template);
        int written = 0;
        while (slot.find()) {
            out.write(template, written, slot.start() - written);
            out.write(slot.group(1).equals("data") ? data(report, light) : resource(slot.group(1)));
            written = slot.end();
        }
        out.write(template.substring(written));
    }

    /** Users' text reaches the page only as JSON strings, in which nothing can end the script element. */
    private static String data(Report report, boolean light) throws IOException {
        List<Metric> metrics = report.metrics().stream().limit(MOST_METRICS).toList();
        StringWriter text = new StringWriter();
        JsonWriter.document(text, false, json -> {
            new JsonReport(json, report, 1).writeFields(metrics);
            json.number("metrics_left_out", report.metrics().size() - metrics.size());
            json.flag("light", light);
            Timeline.write(json, report);
            writeSources(json, report, metrics);
        });
        return text.toString().replace("<", "\\u003c");
    }

    private static void writeSources(JsonWriter json, Report report, List<Metric> metrics) throws IOException {
        Map<String, List<LocationInfo>> byFile = metrics.stream()
                .flatMap(metric -> report.ranking(metric).findings().stream())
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

    private static String resource(String name) throws IOException {
        try (InputStream in = HtmlPage.class.getResourceAsStream(name)) {
            if (in == null) throw new IllegalStateException("the build left out the page's " + name);
            return new String(in.readAllBytes(), UTF_8);
        }
    }
}
