package causal.experiments.scheduling;

import causal.analysis.statistics.Analysis;
import causal.analysis.statistics.Metric;
import causal.core.Experiment;
import causal.core.Location;
import causal.core.Profile;
import causal.core.Run;
import causal.core.RunInfo;
import causal.core.Throughput;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Asks the full analysis whether the leaders are settled, rarely enough that its cost stays in proportion. */
final class Settlement {
    private static final int FEWEST_BETWEEN = 24;
    private static final double GROWTH_BETWEEN = 0.25;
    private static final RunInfo THIS_RUN =
            new RunInfo("", 0, List.of(), "", "", Location.Kind.LINE, "", 0, 1, false, 1);

    private final Profile history;
    private final List<Experiment> experiments = new ArrayList<>();
    private int due;
    private boolean settled;

    Settlement(Profile history) {
        this.history = history;
        due = history.runs().isEmpty() ? FEWEST_BETWEEN : 0;
    }

    void record(Experiment experiment) {
        experiments.add(experiment);
    }

    boolean isSettled(Census census, Cadence cadence) {
        if (settled || experiments.size() < due) return settled;
        int total = experiments.size();
        List<Run> runs = new ArrayList<>();
        // The census has the earlier runs' samples too, so those runs lose their own.
        List<Throughput> visits = new ArrayList<>();
        for (Cadence.Point point : cadence.points()) visits.add(new Throughput(point.name, (long) point.visits));
        for (Run run : history.runs()) {
            total += run.experiments().size();
            runs.add(
                    experiments.isEmpty()
                            ? run
                            : new Run(run.info(), run.experiments(), List.of(), List.of(), List.of()));
        }
        if (!experiments.isEmpty()) {
            runs.add(new Run(THIS_RUN, experiments, List.of(census.asTally(visits)), List.of(), List.of()));
        }
        due = experiments.size() + Math.max(FEWEST_BETWEEN, (int) (GROWTH_BETWEEN * total));
        var profile = new Profile(runs, Map.of(), List.of(), history.automaticPoints(), Map.of());
        List<Metric> metrics = Analysis.metrics(profile);
        settled = !metrics.isEmpty() && Analysis.rank(profile, metrics.get(0)).settled();
        return settled;
    }
}
