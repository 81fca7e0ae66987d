package causal.core.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import causal.core.Experiment;
import causal.core.Latency;
import causal.core.Location;
import causal.core.TerminalText;
import causal.core.Throughput;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.Map;

/** Writes Coz's tab-separated text, or its JSON Lines. */
final class CozExport implements Export {
    private final Map<String, String> spellings = new HashMap<>();
    private final Map<Group, Double> remainderNanos = new HashMap<>();
    private final Writer out;
    private final boolean jsonLines;

    /** The experiments that readers pool. */
    private record Group(Location location, int speedupPercent, String point) {}

    CozExport(OutputStream out, boolean jsonLines) {
        this.out = new BufferedWriter(new OutputStreamWriter(out, UTF_8), 1 << 16);
        this.jsonLines = jsonLines;
    }

    @Override
    public void beginRun(RunSummary run) throws IOException {
        record("startup", "time", run.info().startEpochNanos());
    }

    @Override
    public void experiment(RunSummary run, Experiment experiment) throws IOException {
        record(
                "experiment",
                "selected",
                name(experiment.location().name()),
                "speedup",
                BigDecimal.valueOf(experiment.changePercent(), 2),
                "duration",
                experiment.durationNanos(),
                jsonLines ? "selected_samples" : "selected-samples",
                experiment.selectedSamples());
        for (Throughput point : run.throughputs(experiment)) {
            record("throughput-point", "name", name(point.point()), "delta", point.visits());
        }
        for (Latency point : run.latencies(experiment)) {
            record(
                    "latency-point",
                    "name",
                    name(point.point()),
                    "arrivals",
                    point.arrivals(),
                    "departures",
                    point.departures(),
                    "difference",
                    meanInFlight(experiment, point));
        }
    }

    @Override
    public void endRun(RunSummary run) throws IOException {
        record("runtime", "time", run.runtimeNanos());
        for (Map.Entry<Location, Long> samples : run.samples().entrySet()) {
            record("samples", "location", name(samples.getKey().name()), "count", samples.getValue());
        }
    }

    @Override
    public void finish() throws IOException {
        out.flush();
    }

    /**
     * Coz's viewer cuts off any fraction, which would turn a mean of 0.9 into no latency at all. So each figure is whole,
     * and its remainder goes to the next one in its group, which keeps the group's mean true.
     */
    private long meanInFlight(Experiment experiment, Latency point) {
        if (experiment.durationNanos() == 0) return 0;
        var group = new Group(experiment.location(), experiment.changePercent(), point.point());
        double nanos = remainderNanos.getOrDefault(group, 0.0) + (double) point.inFlightNanos();
        double duration = (double) experiment.durationNanos();
        long mean = Math.max(0, Math.round(nanos / duration));
        remainderNanos.put(group, nanos - (double) mean * duration);
        return mean;
    }

    private String name(String name) {
        return spellings.computeIfAbsent(
                name,
                text -> jsonLines
                        ? '"' + new String(JsonStringEncoder.getInstance().quoteAsString(text)) + '"'
                        : TerminalText.inert(text));
    }

    private void record(String type, Object... keysAndValues) throws IOException {
        out.write(jsonLines ? "{\"type\":\"" + type + '"' : type);
        for (int at = 0; at < keysAndValues.length; at += 2) {
            out.write(jsonLines ? ",\"" : "\t");
            out.write(keysAndValues[at].toString());
            out.write(jsonLines ? "\":" : "=");
            out.write(keysAndValues[at + 1].toString());
        }
        out.write(jsonLines ? "}\n" : "\n");
    }
}
