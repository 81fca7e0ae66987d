package causal.analysis.commands;

import static java.util.stream.Collectors.joining;

import causal.analysis.estimation.Metric;
import causal.analysis.verdicts.Analysis;
import causal.analysis.verdicts.Finding;
import causal.analysis.views.Question;
import causal.analysis.views.Report;
import causal.analysis.views.Wording;
import causal.core.Experiment;
import causal.core.Profile;
import causal.core.RegexSize;
import causal.core.Run;
import causal.core.UserError;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that narrow a report. */
final class Filters {
    private static final int POINTS_OFFERED = 12;

    @Option(
            names = {"-e", "--experiments"},
            paramLabel = "REGEX",
            description = "Show only the locations whose name contains a match.")
    private String locations = "";

    @Option(
            names = {"-p", "--progress-points"},
            paramLabel = "REGEX",
            description = "Report on the progress points whose name contains a match.")
    private String points = "";

    @Option(
            names = "--measure",
            paramLabel = "MEASURE",
            description = "Rank by throughput, mean_latency, median_latency or p99_latency.")
    private Metric.@Nullable Measure measure;

    @Option(
            names = {"-s", "--speedups"},
            arity = "1..*",
            split = ",",
            paramLabel = "PERCENT",
            description = "Use only the experiments at these speedups, and the baselines.")
    private List<Integer> speedups = new ArrayList<>();

    boolean choosesPoints() {
        return !points.isEmpty();
    }

    /** Locations are dropped after the analysis, so that each keeps its rank and its figures. */
    Report apply(Profile whole, Predicate<Finding> alsoWanted, Question question) {
        Pattern location = regex(locations, "--experiments");
        Pattern point = regex(points, "--progress-points");
        Profile profile = speedups.isEmpty() ? whole : atChosenSpeedups(whole);
        List<Metric> all = Analysis.metrics(profile);
        List<Metric> metrics = all.stream()
                .filter(metric -> point.matcher(metric.point()).find())
                .filter(metric -> measure == null || metric.measure() == measure)
                .toList();
        if (metrics.isEmpty() && !all.isEmpty()) throw noSuchMetric(all);
        Predicate<Finding> matches =
                finding -> location.matcher(finding.location().name()).find();
        Report report = new Report(profile, metrics, matches.and(alsoWanted), question);
        if (!locations.isEmpty()
                && !metrics.isEmpty()
                && report.ranking(metrics.get(0)).findings().isEmpty()
                && experiments(profile)
                        .noneMatch(experiment ->
                                location.matcher(experiment.location().name()).find())) {
            throw new UserError(
                    "no location with experiments matches '" + locations + "'.",
                    "Leave out --experiments and pass --top 0 to see their names.");
        }
        return report;
    }

    static Pattern regex(String text, String option) {
        String remedy = "Write it in RE2's syntax, with a backslash before each of ()[]{}*+?.| that stands for itself.";
        RegexSize.check(text, option);
        try {
            return Pattern.compile(text);
        } catch (PatternSyntaxException e) {
            throw new UserError(
                    "%s: '%s' is not a regular expression: %s.".formatted(option, text, e.getDescription()), remedy);
        }
    }

    private Profile atChosenSpeedups(Profile whole) {
        if (experiments(whole).noneMatch(experiment -> speedups.contains(experiment.changePercent()))) {
            String tried = experiments(whole)
                    .map(Experiment::changePercent)
                    .filter(percent -> percent >= 0)
                    .distinct()
                    .sorted()
                    .map(String::valueOf)
                    .collect(joining(" "));
            throw new UserError(
                    "no experiment was made at the speedups " + speedups + ".",
                    tried.isEmpty() ? "Leave out --speedups to see why." : "Choose among: " + tried);
        }
        List<Run> runs = whole.runs().stream()
                .map(run -> new Run(
                        run.info(),
                        run.experiments().stream()
                                .filter(one -> one.changePercent() <= 0 || speedups.contains(one.changePercent()))
                                .toList(),
                        run.tallies(),
                        run.readings(),
                        run.notes()))
                .toList();
        return new Profile(runs, whole.locations(), whole.notes(), whole.automaticPoints(), whole.ranks());
    }

    private static Stream<Experiment> experiments(Profile profile) {
        return profile.runs().stream().flatMap(run -> run.experiments().stream());
    }

    private UserError noSuchMetric(List<Metric> all) {
        String offered = all.stream()
                .limit(POINTS_OFFERED)
                .map(metric -> metric.point() + " (" + Wording.key(metric.measure()) + ")")
                .collect(joining(", "));
        return new UserError(
                "no progress point" + (points.isEmpty() ? "" : " that matches '" + points + "'") + " has data"
                        + (measure == null ? "" : " for " + Wording.key(measure)) + ".",
                "Choose among: " + offered + (all.size() > POINTS_OFFERED ? ", ..." : ""));
    }
}
