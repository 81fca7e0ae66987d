package causal.analysis.views;

import causal.core.Experiment;
import causal.core.Reading;
import causal.core.Run;
import causal.core.Tally;
import causal.core.Throughput;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** What a run counted over time: visits, and the state of the program and the machine. */
public final class Counters {
    /** A value at a time from the start of the run. */
    public record Value(double nanos, double value) {}

    public record Series(String name, String unit, List<Value> values) {}

    private final Map<String, List<Value>> visitRates = new LinkedHashMap<>();
    private final List<Series> series = new ArrayList<>();

    private Counters() {}

    /** Visits are given for the named points alone. A series with no values is left out. */
    public static List<Series> of(Run run, List<String> points) {
        Counters counters = new Counters();
        counters.addVisits(run, points);
        List<Reading> readings = run.readings();
        counters.add("Processor use", "processors", readings, Reading::busyProcessors);
        counters.add("Memory", "MiB resident", readings, reading -> reading.residentBytes() / (double) (1 << 20));
        counters.add("Context switches", "per second", readings, Reading::switchesPerSecond);
        List<Reading> clocked =
                readings.stream().filter(reading -> reading.megahertz() > 0).toList();
        counters.add("Frequency", "MHz", clocked, Reading::megahertz);
        counters.add("Steal time", "% of all processors", readings, reading -> 100 * reading.stolenShare());
        if (!readings.isEmpty()) counters.addOtherLoad(run);
        counters.series.removeIf(each -> each.values().isEmpty());
        return counters.series;
    }

    private void add(String name, String unit, List<Reading> readings, ToDoubleFunction<Reading> part) {
        List<Value> values = readings.stream()
                .map(reading -> new Value((double) reading.atNanos(), part.applyAsDouble(reading)))
                .toList();
        series.add(new Series(name, unit, values));
    }

    private void addOtherLoad(Run run) {
        List<Value> values = run.experiments().stream()
                .filter(window -> window.wallNanos() > 0)
                .map(window -> new Value(
                        (double) window.startNanos(), (double) window.health().otherLoadNanos() / window.wallNanos()))
                .toList();
        series.add(new Series("Other programs", "processors", values));
    }

    /** Other tools count visits only during experiments. */
    private void addVisits(Run run, List<String> points) {
        points.forEach(point -> visitRates.put(point, new ArrayList<>()));
        if (run.tallies().stream().anyMatch(tally -> !tally.visits().isEmpty())) {
            for (Tally tally : run.tallies()) addRates(tally.startNanos(), tally.wallNanos(), tally.visits());
        } else {
            for (Experiment experiment : run.experiments()) {
                List<Throughput> visits = new ArrayList<>(experiment.throughputs());
                experiment.latencies().forEach(point -> visits.add(new Throughput(point.point(), point.departures())));
                addRates(experiment.startNanos(), experiment.wallNanos(), visits);
            }
        }
        visitRates.forEach((point, values) -> series.add(new Series("Visits to " + point, "per second", values)));
    }

    private void addRates(long startNanos, long wallNanos, List<Throughput> visits) {
        if (wallNanos <= 0) return;
        visitRates.forEach((point, values) -> {
            long count = 0;
            for (Throughput seen : visits) {
                if (seen.point().equals(point)) count = Math.max(count, seen.visits());
            }
            values.add(new Value((double) startNanos, count * Units.NANOS_PER_SECOND / wallNanos));
        });
    }
}
