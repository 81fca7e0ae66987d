package causal.analysis.verdicts;

import causal.analysis.estimation.Evidence;
import causal.analysis.estimation.Metric;
import causal.analysis.estimation.Metric.Measure;
import causal.analysis.estimation.Pairing;
import causal.core.Experiment;
import causal.core.Latency;
import causal.core.Location;
import causal.core.Profile;
import causal.core.Run;
import causal.core.Tally;
import causal.core.Throughput;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Answers, from a profile, what speeding up each location would gain. */
public final class Analysis {
    /** A point seen in this share of the experiments that the best-covered one was seen in is as good a default. */
    private static final double WELL_COVERED = 0.7;

    /** With fewer samples in scope, a program without a progress point gets no figures. */
    public static final int FEWEST_FOR_RUN_TIME = 20;

    private static final class Seen {
        long experiments;
        double count;
    }

    private Analysis() {}

    /** The metrics that have data, the default one first. Automatic points come after the user's own. */
    public static List<Metric> metrics(Profile profile) {
        Predicate<String> isAutomatic = profile.automaticPoints()::contains;
        List<Metric> metrics = metrics(profile, isAutomatic.negate());
        if (!profile.automaticPoints().isEmpty()) metrics.addAll(metrics(profile, isAutomatic));
        if (metrics.remove(Metric.RUN_TIME) || unmarkedSamples(profile) >= FEWEST_FOR_RUN_TIME)
            metrics.add(Metric.RUN_TIME);
        return List.copyOf(metrics);
    }

    /** Only those that name their thread, since the others cannot tell whether threads overlapped. */
    private static long unmarkedSamples(Profile profile) {
        return profile.runs().stream()
                .filter(Run::isUnmarked)
                .flatMap(run -> run.tallies().stream())
                .flatMap(tally -> tally.samples().stream())
                .filter(each -> each.stack().location() != null
                        && each.stack().isRunning()
                        && !each.stack().setting().thread().isEmpty())
                .mapToLong(Tally.Samples::count)
                .sum();
    }

    private static List<Metric> metrics(Profile profile, Predicate<String> isWanted) {
        Map<String, Seen> throughputs = new HashMap<>();
        Map<String, Seen> latencies = new HashMap<>();
        for (Run run : profile.runs()) {
            for (Experiment experiment : run.experiments()) {
                for (Throughput point : experiment.throughputs()) see(throughputs, point.point(), point.visits());
                for (Latency point : experiment.latencies()) see(latencies, point.point(), point.arrivals());
            }
        }
        throughputs.keySet().removeIf(isWanted.negate());
        latencies.keySet().removeIf(isWanted.negate());
        long most = 0;
        for (Seen seen : throughputs.values()) most = Math.max(most, seen.experiments);
        for (Seen seen : latencies.values()) most = Math.max(most, seen.experiments);
        double covered = WELL_COVERED * most;
        Map<String, Pairing> pairings = pairings(profile);
        List<Metric> good = new ArrayList<>();
        List<Metric> patchy = new ArrayList<>();
        for (var point : outermostFirst(throughputs, covered)) {
            (point.getValue().experiments >= covered ? good : patchy)
                    .add(new Metric(point.getKey(), Measure.THROUGHPUT));
        }
        for (var point : outermostFirst(latencies, covered)) {
            List<Metric> list = point.getValue().experiments >= covered ? good : patchy;
            list.add(new Metric(point.getKey(), Measure.MEAN_LATENCY));
            if (pairings.getOrDefault(point.getKey(), new Pairing()).givesPercentiles()) {
                list.add(new Metric(point.getKey(), Measure.MEDIAN_LATENCY));
                list.add(new Metric(point.getKey(), Measure.P99_LATENCY));
            }
        }
        good.addAll(patchy);
        return good;
    }

    private static Map<String, Pairing> pairings(Profile profile) {
        Map<String, Pairing> pairings = new HashMap<>();
        for (Run run : profile.runs()) {
            for (Experiment experiment : run.experiments()) {
                for (Latency point : experiment.latencies())
                    pairings.computeIfAbsent(point.point(), name -> new Pairing())
                            .add(point);
            }
        }
        return pairings;
    }

    private static void see(Map<String, Seen> points, String point, long count) {
        if (count == 0) return;
        Seen seen = points.computeIfAbsent(point, key -> new Seen());
        seen.experiments++;
        seen.count += count;
    }

    /** Of the well-covered points, the least visited marks the largest unit of work, which is what users care about. */
    private static List<Map.Entry<String, Seen>> outermostFirst(Map<String, Seen> points, double covered) {
        return points.entrySet().stream()
                .sorted(Comparator.<Map.Entry<String, Seen>>comparingDouble(
                                point -> -Math.min(covered, (double) point.getValue().experiments))
                        .thenComparingDouble(point -> point.getValue().count)
                        .thenComparing(Map.Entry::getKey))
                .toList();
    }

    /** By line. It takes time in proportion to the profile's size. */
    public static Ranking rank(Profile profile, Metric metric) {
        return new Gains(profile, metric).ranking(Location.Kind.LINE);
    }

    static List<String> warnings(Profile profile, Evidence evidence, List<Finding> findings) {
        List<String> warnings = new ArrayList<>();
        if (findings.isEmpty() || evidence.dossiers.isEmpty()) return List.of();
        if (evidence.baselines.isEmpty()) {
            warnings.add("No experiment is a baseline, so there is nothing to compare with. Add 0 to the -s speedups.");
        } else if (evidence.dossiers.values().stream().allMatch(dossier -> dossier.speedups == 0)) {
            warnings.add("Every experiment is a baseline. Run longer, or add a speedup above 0 to -s.");
        } else if (findings.stream().allMatch(finding -> finding.gain() == null)
                && evidence.runs.stream().allMatch(run -> run.info().endToEnd())) {
            warnings.add("An end-to-end run is one experiment, and an interval needs several. Repeat them with -n 5.");
        }
        if (findings.stream().anyMatch(finding -> finding.shape() == Finding.Shape.LOAD_LIMITED)) {
            warnings.add("Really slowing the program cost no throughput, so its load sets the rate."
                    + (pairings(profile).isEmpty()
                            ? " Profile it under more load, or mark a latency point."
                            : " Profile it under more load, or pass --measure mean_latency to the report."));
        }
        Metric metric = evidence.gauge.metric();
        if (metric.measure() == Measure.MEAN_LATENCY
                && pairings(profile).getOrDefault(metric.point(), new Pairing()).isContradicted()) {
            warnings.add("There are no percentiles: the paired begins and ends miss much of the time in flight,"
                    + " so requests overlap on one thread, or some never end.");
        }
        return List.copyOf(warnings);
    }
}
