package causal.analysis.views;

import causal.analysis.estimation.Metric;
import causal.analysis.verdicts.Analysis;
import causal.analysis.verdicts.Balance;
import causal.analysis.verdicts.Finding;
import causal.analysis.verdicts.Gains;
import causal.analysis.verdicts.Lead;
import causal.analysis.verdicts.Overlaps;
import causal.analysis.verdicts.Pace;
import causal.analysis.verdicts.PageFaults;
import causal.analysis.verdicts.Ranking;
import causal.analysis.verdicts.StackGain;
import causal.analysis.verdicts.WhatIf;
import causal.core.Experiment;
import causal.core.Location;
import causal.core.Profile;
import causal.core.Run;
import causal.core.RunInfo;
import causal.core.Stack;
import causal.core.Throughput;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What every format draws on. A metric is analysed only when a format asks for it. */
public final class Report {
    private static final double PUZZLING_SHARE = 0.05;

    private final Profile profile;
    private final List<Metric> metrics;
    private final Predicate<Finding> wanted;
    private final Question question;
    private final Map<Metric, Gains> gains = new HashMap<>();
    private final Map<Metric, List<Lead>> leads = new HashMap<>();
    private final Map<Metric, Optional<Pace>> paces = new HashMap<>();
    private final Hotspots sampled;
    private final Set<Location> tried = new HashSet<>();
    private final Names names;
    private final Map<Metric, Ranking> rankings = new HashMap<>();
    private final Map<Metric, String> headlines = new HashMap<>();
    private final Map<Metric, Map<Location, Finding>> findings = new HashMap<>();

    public Report(Profile profile) {
        this(profile, Analysis.metrics(profile), finding -> true, Question.USUAL);
    }

    public Report(Profile profile, List<Metric> metrics, Predicate<Finding> wanted, Question question) {
        this.question = question;
        this.profile = profile;
        this.metrics = metrics;
        this.wanted = wanted;
        sampled = new Hotspots(profile);
        for (Run run : profile.runs()) {
            for (Experiment experiment : run.experiments()) tried.add(experiment.location());
        }
        Set<String> all = new HashSet<>();
        Stream.concat(tried.stream(), profile.locations().keySet().stream())
                .forEach(location -> all.addAll(List.of(location.name(), location.caller())));
        sampled.hottest().forEach(hot -> all.add(hot.of().name()));
        sampled.nanosByStack().keySet().forEach(stack -> all.add(stack.caller()));
        names = new Names(profile.locations(), all);
    }

    public Profile profile() {
        return profile;
    }

    public Hotspots sampled() {
        return sampled;
    }

    public Names names() {
        return names;
    }

    /** Whether the location had an experiment of its own. */
    boolean tried(Location location) {
        return tried.contains(location);
    }

    /** The metrics asked for, the default one first; none if the profile has no usable experiment. */
    public List<Metric> metrics() {
        return metrics;
    }

    /** The first metric of each progress point. */
    public List<Metric> onePerPoint() {
        Set<String> seen = new HashSet<>();
        return metrics.stream().filter(metric -> seen.add(metric.point())).toList();
    }

    /** The points of the metrics; where there are none, those that were visited outside experiments. */
    public List<String> visitedPoints() {
        if (!metrics.isEmpty()) return onePerPoint().stream().map(Metric::point).toList();
        return profile.runs().stream()
                .flatMap(run -> run.tallies().stream())
                .flatMap(tally -> tally.visits().stream())
                .map(Throughput::point)
                .distinct()
                .toList();
    }

    /** The other measures of the metric's progress point, such as latency percentiles. */
    public List<Metric> companions(Metric metric) {
        return metrics.stream()
                .filter(other -> other.point().equals(metric.point()) && !other.equals(metric))
                .toList();
    }

    public Ranking ranking(Metric metric) {
        return rankings.computeIfAbsent(metric, key -> {
            Ranking whole = gains(key).ranking(question.rows());
            Optional<Balance> balance = gains(key).balance();
            if (question.rows() == Location.Kind.RANK && balance.isPresent()) {
                headlines.put(key, Explanations.balance(balance.get(), whole));
                return ranking(key, question.rows());
            }
            headlines.put(
                    key,
                    Wording.headline(whole, leads(key), question.rows(), names)
                            + PageFaults.of(gains(key))
                                    .map(faults -> Explanations.pageFaults(faults, whole))
                                    .orElse("")
                            + balance.filter(Balance::isPoor)
                                    .map(poor -> " " + Explanations.balance(poor, whole))
                                    .orElse("")
                            + Explanations.interpreterLock(sampled.runningShareUnder(Location.INTERPRETER_LOCK)));
            return ranking(key, question.rows());
        });
    }

    /** In another view than the one asked for. */
    public Ranking ranking(Metric metric, Location.Kind view) {
        Ranking whole = gains(metric).ranking(view);
        List<Finding> kept = whole.findings().stream().filter(wanted).toList();
        return new Ranking(metric, whole.baselineNanos(), whole.settled(), kept, whole.warnings());
    }

    public Location.Kind view() {
        return question.rows();
    }

    public Overlaps overlaps(Metric metric) {
        return new Overlaps(gains(metric));
    }

    public List<StackGain> stackGains(Metric metric) {
        return StackGain.all(gains(metric));
    }

    /** For the first metric. Without one, the stacks have only their time. */
    public List<StackGain> stackGains() {
        if (!metrics.isEmpty()) return stackGains(metrics.get(0));
        return sampled.nanosByStack().entrySet().stream()
                .map(each -> new StackGain(
                        each.getKey(), each.getKey().frames(), each.getValue(), 0, StackGain.Worth.UNSURE))
                .toList();
    }

    /** The sentence for {@link #whatIf}. */
    public Optional<String> whatIfAnswer(Metric metric) {
        return whatIf(metric).map(outcome -> Explanations.whatIf(outcome, ranking(metric), names));
    }

    private Gains gains(Metric metric) {
        return gains.computeIfAbsent(metric, key -> new Gains(profile, key));
    }

    /** A lead's rank belongs to another view. */
    public boolean isRanked(Finding finding) {
        return finding.rank() > 0
                && (!finding.location().isWide() || finding.location().kind() == question.rows());
    }

    /** The subtrees that the usual report opens with; none unless the gain is spread thinly. */
    public List<Lead> leads(Metric metric) {
        return leads.computeIfAbsent(metric, key -> question.view() == null ? Lead.all(gains(key)) : List.of());
    }

    /** Sentences on what the location's time consists of, and on why it is worthless if it is. */
    public List<String> explanations(Metric metric, Finding finding) {
        boolean isPuzzling = finding.shape() == Finding.Shape.WORTH_NOTHING
                && finding.activity() == Stack.Activity.RUNNING
                && finding.sampleShare() >= PUZZLING_SHARE;
        if (finding.location().kind() == Location.Kind.RANK)
            return gains(metric)
                    .balance()
                    .map(balance -> Explanations.waiting(balance.workOf(finding.location())))
                    .stream()
                    .toList();
        Optional<Pace> pace = isPuzzling ? paces.computeIfAbsent(metric, key -> Pace.of(gains(key))) : Optional.empty();
        return Stream.of(
                        Explanations.makeup(finding.makeup()),
                        Explanations.kernels(sampled.kernelsAt(finding.location()), names),
                        Explanations.awaiting(names.details(finding.location())),
                        pace.map(known -> Explanations.slack(known, finding, names))
                                .orElse(""))
                .filter(sentence -> !sentence.isEmpty())
                .toList();
    }

    /** Empty unless the user has asked. */
    public Optional<WhatIf> whatIf(Metric metric) {
        return question.changes().isEmpty()
                ? Optional.empty()
                : Optional.of(WhatIf.of(gains(metric), question.resolve(gains(metric))));
    }

    /** The answer for the whole program, whichever locations are shown. */
    public String headline(Metric metric) {
        return headlines.getOrDefault(ranking(metric).metric(), "");
    }

    public Optional<Finding> finding(Metric metric, Location location) {
        Map<Location, Finding> byLocation = findings.computeIfAbsent(metric, key -> {
            Map<Location, Finding> index = new HashMap<>();
            ranking(key).findings().forEach(finding -> index.put(finding.location(), finding));
            return index;
        });
        return Optional.ofNullable(byLocation.get(location));
    }

    /** The MPI ranks that run the location, as in "0-3, 7"; empty without MPI. */
    public String mpiRanks(Location location) {
        return String.join(", ", Units.spans(profile.ranks().getOrDefault(location.fromAnyCaller(), List.of())));
    }

    /** Where the location lies and which ranks run it; empty when nothing is known. */
    public String context(Location location) {
        String ranks = mpiRanks(location);
        String onRanks = ranks.isEmpty() ? "" : (ranks.matches("[0-9]+") ? "on rank " : "on ranks ") + ranks + " ";
        return (onRanks + names.context(location)).strip();
    }

    /** As in: Throughput at "frame". */
    public String title(Metric metric) {
        if (metric.isRunTime()) return "Run time";
        String measure = Wording.measure(metric);
        return measure.substring(0, 1).toUpperCase(Locale.ROOT) + measure.substring(1) + " at \""
                + names.brief(metric.point()) + "\""
                + (profile.automaticPoints().contains(metric.point()) ? " (automatic)" : "");
    }

    /** What reading and running found, each said once. */
    public List<String> notes() {
        Stream<String> pooling = poolsCommands() ? Stream.of(Wording.POOLED_COMMANDS) : Stream.empty();
        return Stream.of(
                        profile.notes().stream(),
                        pooling,
                        whyForeignProfileIsEmpty().stream(),
                        profile.runs().stream().flatMap(run -> run.notes().stream()))
                .flatMap(notes -> notes)
                .distinct()
                .toList();
    }

    private Optional<String> whyForeignProfileIsEmpty() {
        if (!metrics.isEmpty()
                || profile.runs().isEmpty()
                || commands().findAny().isPresent()) return Optional.empty();
        boolean hasExperiments =
                profile.runs().stream().anyMatch(run -> !run.experiments().isEmpty());
        return Optional.of(Wording.whyNoExperiments(hasExperiments, !sampled.isEmpty()));
    }

    /** The runs' command line, or empty. Where they have several, it names only the programs. */
    public String command() {
        if (!poolsCommands())
            return commands().map(run -> String.join(" ", run.command())).reduce("", (older, newer) -> newer);
        return commands().map(run -> run.command().get(0)).distinct().collect(Collectors.joining(", "))
                + " [pooled commands]";
    }

    private boolean poolsCommands() {
        return commands().map(RunInfo::arguments).distinct().count() > 1;
    }

    /** Other tools' runs name no command. */
    private Stream<RunInfo> commands() {
        return profile.runs().stream()
                .map(Run::info)
                .filter(run -> !run.command().isEmpty());
    }

    /** How much was measured, as in "2 runs, 310 experiments, 20.4 s". */
    public String extent() {
        long experiments = profile.runs().stream()
                .mapToLong(run -> run.experiments().size())
                .sum();
        double nanos = profile.runs().stream().mapToDouble(Report::lengthNanos).sum();
        return Units.count(profile.runs().size(), "run") + ", " + Units.count(experiments, "experiment")
                + (nanos > 0 ? ", " + Units.duration(nanos) : "");
    }

    public static double lengthNanos(Run run) {
        double end = 0;
        for (var experiment : run.experiments()) {
            end = Math.max(end, (double) experiment.startNanos() + experiment.wallNanos());
        }
        for (var tally : run.tallies()) end = Math.max(end, (double) tally.startNanos() + tally.wallNanos());
        for (var reading : run.readings()) end = Math.max(end, (double) reading.atNanos());
        return end;
    }
}
