package causal.analysis.formats.data;

import causal.analysis.views.Counters;
import causal.analysis.views.Names;
import causal.analysis.views.Report;
import causal.analysis.views.Wording;
import causal.core.Experiment;
import causal.core.Latency;
import causal.core.Run;
import causal.core.Throughput;
import java.io.IOException;
import java.io.Writer;
import java.util.List;

/** Experiments and counters over time, in the Trace Event Format. Each run is a process, after the one before. */
public final class TraceReport {
    private static final double NANOS_PER_MICROSECOND = 1e3;
    private static final int MOST_POINTS = 32;

    private final JsonWriter json;
    private final Report report;
    private int process;
    private double offsetNanos;

    private TraceReport(JsonWriter json, Report report) {
        this.json = json;
        this.report = report;
    }

    public static void write(Report report, Writer out) throws IOException {
        JsonWriter.document(
                out,
                false,
                json -> json.text("displayTimeUnit", "ms")
                        .array("traceEvents", same -> new TraceReport(json, report).writeRuns()));
    }

    private void writeRuns() throws IOException {
        List<String> points = report.visitedPoints().stream().limit(MOST_POINTS).toList();
        for (Run run : report.profile().runs()) {
            process++;
            writeName(
                    "process_name",
                    ("run " + process + " " + String.join(" ", run.info().command())).strip());
            writeName("thread_name", "experiments");
            for (Experiment experiment : run.experiments()) json.element(same -> writeExperiment(experiment));
            for (Counters.Series series : Counters.of(run, points)) {
                for (Counters.Value value : series.values()) {
                    json.element(same -> event("C", series.name(), value.nanos())
                            .object("args", args -> args.number(series.unit(), value.value())));
                }
            }
            offsetNanos += Report.lengthNanos(run);
        }
    }

    private void writeName(String what, String name) throws IOException {
        json.element(same -> event("M", what, 0).object("args", args -> args.text("name", name)));
    }

    private void writeExperiment(Experiment experiment) throws IOException {
        int speedup = experiment.changePercent();
        String location = Names.full(experiment.location());
        String name = speedup == 0
                ? experiment.isSelfTest() ? location + " self-test" : "baseline"
                : location + " " + Math.abs(speedup) + (experiment.isControl() ? " % slower" : " % faster");
        event("X", name, (double) experiment.startNanos())
                .number("dur", experiment.wallNanos() / NANOS_PER_MICROSECOND)
                .text("cat", Wording.key(experiment.stage()))
                .object("args", args -> {
                    args.text("location", location).number("speedup", speedup);
                    args.number("pause_ns", (double) experiment.pauseNanos());
                    for (Throughput point : experiment.throughputs()) {
                        args.number("visits to " + point.point(), (double) point.visits());
                    }
                    for (Latency point : experiment.latencies()) {
                        args.number("departures from " + point.point(), (double) point.departures());
                    }
                });
    }

    private JsonWriter event(String phase, String name, double nanos) throws IOException {
        return json.text("ph", phase)
                .text("name", name)
                .number("pid", process)
                .number("tid", process)
                .number("ts", (offsetNanos + nanos) / NANOS_PER_MICROSECOND);
    }
}
