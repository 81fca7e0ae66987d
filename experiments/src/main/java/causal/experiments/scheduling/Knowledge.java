package causal.experiments.scheduling;

import causal.analysis.estimation.Estimator;
import causal.analysis.estimation.LoadCheck;
import causal.analysis.estimation.Metric;
import causal.analysis.estimation.SampledTime;
import causal.analysis.verdicts.Analysis;
import causal.analysis.verdicts.Gains;
import causal.core.Experiment;
import causal.core.Location;
import causal.core.LocationInfo;
import causal.core.Profile;
import causal.core.Run;
import causal.core.RunInfo;
import causal.core.Tally;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What this run and the earlier ones of its build have shown so far, by the report's own estimator. Estimating takes time
 * in proportion to the experiments, so it is done again only once they have grown by a part.
 */
final class Knowledge {
    /** Only so many of the newest experiments steer, which bounds the cost. */
    private static final int REMEMBERED_EXPERIMENTS = 5000;

    private static final int REMEMBERED_STACKS = 30_000;
    private static final int GROWTH_BETWEEN_ESTIMATES = 32;
    private static final int GROWTH_BETWEEN_VERDICTS = 4;
    private static final int FEWEST_BETWEEN_VERDICTS = 24;

    private static final double CLEAR_ERRORS = 2.5;
    /** More than the report asks for, so that the controls go on until it is sure to agree. */
    private static final double CONTROL_ERRORS = 4;

    private static final int MIN_CONTROLS = 5;

    private final Profile history;
    private final RunInfo run;
    private final List<Run> earlier = new ArrayList<>();
    private final List<Experiment> made = new ArrayList<>();
    private final SampledTime sampled = new SampledTime();
    private @Nullable Estimator estimator;
    private LoadCheck.Limit limit = LoadCheck.Limit.UNKNOWN;
    private int known;
    private int dueForEstimate;
    private int dueForVerdict;
    private boolean isSettled;

    Knowledge(Profile history, RunInfo run) {
        this.history = history;
        this.run = run;
        for (int i = history.runs().size() - 1; i >= 0; i--) {
            Run each = history.runs().get(i);
            each.tallies().forEach(sampled::add);
            int count = each.experiments().size();
            List<Experiment> kept =
                    each.experiments().subList(Math.max(0, count + known - REMEMBERED_EXPERIMENTS), count);
            earlier.add(0, new Run(each.info(), kept, List.of(), List.of(), List.of()));
            known += kept.size();
        }
        dueForVerdict = known == 0 ? FEWEST_BETWEEN_VERDICTS : 0;
    }

    List<Run> runs() {
        var all = new ArrayList<>(earlier);
        all.add(new Run(run, made, List.of(), List.of(), List.of()));
        return all;
    }

    void add(Tally tally) {
        boolean isFull = sampled.byStack().size() > REMEMBERED_STACKS;
        // A program can have stacks without end, but only so many lines.
        sampled.add(new Tally(
                tally.startNanos(),
                tally.wallNanos(),
                tally.pauseNanos(),
                tally.visits(),
                tally.samples().stream()
                        .map(each -> isFull && !sampled.byStack().containsKey(each.stack())
                                ? new Tally.Samples(
                                        each.stack()
                                                .with(List.of(), each.stack().activity()),
                                        each.count(),
                                        each.nanos())
                                : each)
                        .toList()));
    }

    void define(Location context, Set<Location> members) {
        sampled.define(LocationInfo.ofContext(context, members));
    }

    Gains gains(Estimator latest) {
        return new Gains(history.withRuns(runs()), latest, sampled);
    }

    void add(Experiment experiment) {
        if (made.size() == 2 * REMEMBERED_EXPERIMENTS)
            made.subList(0, REMEMBERED_EXPERIMENTS).clear();
        made.add(experiment);
        known++;
    }

    Estimator estimate(Metric metric, boolean mustBeFresh) {
        if (estimator != null
                && !mustBeFresh
                && known < dueForEstimate
                && estimator.evidence.gauge.metric().equals(metric)) return estimator;
        dueForEstimate = known + Math.min(known, REMEMBERED_EXPERIMENTS) / GROWTH_BETWEEN_ESTIMATES;
        estimator = new Estimator(runs(), metric, sampled);
        LoadCheck check = LoadCheck.NONE;
        for (var entry : estimator.evidence.dossiers.entrySet()) {
            if (entry.getValue().controls.isEmpty() || entry.getValue().repeatsControls) continue;
            Estimator.Standing standing = estimator.standing(entry.getKey());
            if (standing.gain() > CLEAR_ERRORS * standing.error())
                check = check.plus(estimator.check(entry.getKey(), entry.getValue(), standing.gain()));
        }
        limit = check.controls() < MIN_CONTROLS ? LoadCheck.Limit.UNKNOWN : check.limit(CONTROL_ERRORS);
        return estimator;
    }

    /** What the controls said at the last estimate. */
    LoadCheck.Limit limit() {
        return limit;
    }

    /** Whether the report would call the leaders settled. It fits every curve, so it is asked rarely. */
    boolean isSettled() {
        if (isSettled || known < dueForVerdict) return isSettled;
        dueForVerdict = known + Math.max(FEWEST_BETWEEN_VERDICTS, known / GROWTH_BETWEEN_VERDICTS);
        List<Metric> metrics = Analysis.metrics(history.withRuns(runs()));
        isSettled = !metrics.isEmpty()
                && gains(estimate(metrics.get(0), true))
                        .ranking(Location.Kind.LINE)
                        .settled();
        return isSettled;
    }
}
