package causal.analysis.formats.page;

import causal.analysis.formats.data.JsonWriter;
import causal.analysis.views.Counters;
import causal.analysis.views.Counters.Series;
import causal.analysis.views.Counters.Value;
import causal.analysis.views.Report;
import causal.analysis.views.Units;
import causal.core.Run;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** The counters of all runs, laid end to end and averaged down to what a chart can show. */
final class Timeline {
    private static final int MOST_VALUES = 400;
    private static final int MOST_POINTS = 6;

    private Timeline() {}

    static void write(JsonWriter json, Report report) throws IOException {
        List<String> points = report.visitedPoints().stream().limit(MOST_POINTS).toList();
        Map<String, Series> joined = new LinkedHashMap<>();
        double offset = 0;
        for (Run run : report.profile().runs()) {
            for (Series series : Counters.of(run, points)) {
                List<Value> values = joined.computeIfAbsent(
                                series.name(), name -> new Series(name, series.unit(), new ArrayList<>()))
                        .values();
                for (Value value : series.values()) values.add(new Value(offset + value.nanos(), value.value()));
            }
            offset += Report.lengthNanos(run);
        }
        json.objects(
                "timeline",
                joined.values(),
                series -> json.text("name", series.name())
                        .text("unit", series.unit())
                        .numbers("seconds", thinned(series.values(), value -> value.nanos() / Units.NANOS_PER_SECOND))
                        .numbers("values", thinned(series.values(), Value::value)));
    }

    private static double[] thinned(List<Value> values, ToDoubleFunction<Value> part) {
        int group = (values.size() + MOST_VALUES - 1) / MOST_VALUES;
        double[] means = new double[(values.size() + group - 1) / group];
        for (int i = 0; i < means.length; i++) {
            List<Value> slice = values.subList(i * group, Math.min(values.size(), (i + 1) * group));
            means[i] = slice.stream().mapToDouble(part).average().orElse(0);
        }
        return means;
    }
}
