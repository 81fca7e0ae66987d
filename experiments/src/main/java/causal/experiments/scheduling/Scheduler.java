package causal.experiments.scheduling;

import causal.analysis.estimation.Estimator;
import causal.analysis.estimation.LoadCheck;
import causal.analysis.estimation.Metric;
import causal.core.Experiment;
import causal.core.Instrument;
import causal.core.Latency;
import causal.core.Location;
import causal.core.Profile;
import causal.core.Run;
import causal.core.RunInfo;
import causal.core.Tally;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Chooses the experiments of one run, spending them where they change the answer. For one thread. */
public final class Scheduler {
    private static final int WHOLE_RUNS_IN_A_ROW = 4;
    private static final double NANOS_BETWEEN_BURSTS = 1.5e9;

    private final CandidateTable candidates = new CandidateTable();
    private final Cadence cadence = new Cadence();
    private final WindowLengthProbe lengths = new WindowLengthProbe();
    private final Planner planner;
    private final Knowledge knowledge;
    /** Null where only single locations are tried: at the user's own speedups, and across hosts, to which no set can travel. */
    private final @Nullable Survey survey;

    private final boolean untilConfident;
    private final Queue<Trial> planned = new ArrayDeque<>();
    private boolean awaitingResult;
    private long quotaPeriodNanos;
    private @Nullable Candidate probed;
    private @Nullable Candidate leader;

    /** The location that looks best so far, and its rough gain in percent. */
    public record Leader(Location location, double gain) {}

    /**
     * Continues from the earlier runs of the same build.
     *
     * @param speedups the user's group, drawn from uniformly; empty leaves the choice to the scheduler
     * @param untilConfident stop offering trials once the leaders are settled
     */
    public Scheduler(
            List<Integer> speedups, boolean untilConfident, Profile history, RunInfo run, RandomGenerator random) {
        this(new Planner(speedups, run.hosts(), random), untilConfident, history, run);
    }

    private Scheduler(Planner planner, boolean untilConfident, Profile history, RunInfo run) {
        this.planner = planner;
        this.untilConfident = untilConfident;
        knowledge = new Knowledge(history, run);
        survey = planner.choosesSpeedups() && run.hosts() == 1 ? new Survey(candidates, knowledge, history, run) : null;
        for (Run earlier : history.runs())
            earlier.tallies().forEach(tally -> candidates.add(tally, Double.NEGATIVE_INFINITY));
        for (Run earlier : knowledge.runs()) {
            for (Experiment experiment : earlier.experiments()) {
                candidates.candidate(experiment.location()).count(experiment.instrument(), experiment.stage());
                noteLatencies(experiment);
            }
        }
    }

    /** One that starts again from other earlier runs, and goes on numbering this run's pairs. */
    public Scheduler withHistory(Profile history, RunInfo run) {
        return new Scheduler(planner, untilConfident, history, run);
    }

    /** Takes what was sampled and counted since the last call. */
    public void observe(Tally tally) {
        cadence.observe(tally);
        candidates.add(tally, cadence.nowNanos());
        knowledge.add(tally);
    }

    /** Takes the period of the quota that stops the program again and again, or 0. */
    public void noteQuota(long periodNanos) {
        quotaPeriodNanos = periodNanos;
    }

    /** Whether the next trial would start a new pair, so that a rest before it spoils no comparison. */
    public boolean isBetweenPairs() {
        return awaitingResult || planned.isEmpty();
    }

    /** Empty while there are no visits or no samples in scope, and for good once {@link #settled}. */
    public Optional<Trial> next() {
        // The program may have changed while a trial was dropped, so the rest of its pair would not compare.
        if (awaitingResult) {
            planned.clear();
            probed = null;
        }
        awaitingResult = false;
        if (planned.isEmpty() && !settled()) planPair();
        awaitingResult = !planned.isEmpty();
        return Optional.ofNullable(planned.poll()).map(trial -> trial.inWholePeriods(quotaPeriodNanos));
    }

    /**
     * The one trial of an end-to-end run, which has no lengths and no pair. It goes by the samples of earlier runs and
     * of this one so far, and is empty until there are some.
     */
    public Optional<Trial> nextWholeRun() {
        Candidate best = null;
        double most = -1;
        int baselines = 0;
        int tries = 0;
        for (Candidate line : candidates.lines()) {
            // A figure takes several runs, so it pays to stay with a line for a while.
            int rounds = line.tries / WHOLE_RUNS_IN_A_ROW;
            double need = line.nanos / (rounds + 1);
            if (need > most) {
                most = need;
                best = line;
            }
            baselines += line.baselines;
            tries += line.tries;
        }
        if (best == null) return Optional.empty();
        int speedup = planner.choosesSpeedups() ? (2 * baselines <= tries ? 0 : 50) : planner.deal();
        Trial trial = Trial.untimed(best.location, Instrument.changing(speedup));
        best.count(trial.instrument(), trial.stage());
        return Optional.of(trial);
    }

    /** Takes the result of the last trial. */
    public void record(Experiment experiment) {
        awaitingResult = false;
        noteLatencies(experiment);
        knowledge.add(experiment);
    }

    /** Whether the report would call the leaders settled. It is asked only under {@code untilConfident}. */
    public boolean settled() {
        return untilConfident && knowledge.isSettled();
    }

    public Optional<Leader> leader() {
        if (leader == null || !leader.paysBy(2)) return Optional.empty();
        return Optional.of(new Leader(leader.location, knowledge.limit() == LoadCheck.Limit.LOAD ? 0 : leader.gain()));
    }

    /** Until its first experiment, a latency point looks like any other. */
    private void noteLatencies(Experiment experiment) {
        for (Latency latency : experiment.latencies()) {
            Cadence.Point point = cadence.point(latency.point());
            point.latency = true;
            point.tail.record(experiment, latency);
        }
    }

    private void planPair() {
        Cadence.Point point = cadence.lead();
        if (point == null) return;
        TailSearch tail = cadence.timed(point).tail;
        // What makes a tail runs in rare bursts, and would else be tried only just after one.
        double passNanos = Math.max(point.periodNanos(), tail.isWorthwhile() ? NANOS_BETWEEN_BURSTS : 0);
        List<Candidate> shortlist = candidates.shortlist(cadence.nowNanos(), passNanos);
        if (shortlist.isEmpty()) return;
        var metric = new Metric(point.name, point.latency ? Metric.Measure.MEAN_LATENCY : Metric.Measure.THROUGHPUT);
        Estimator estimator = knowledge.estimate(metric, probed != null);
        if (probed != null) lengths.finishProbe(estimator.disagreementOfLastPair(probed.location));
        probed = null;
        List<Candidate> wide =
                survey == null ? List.of() : survey.running(estimator, shortlist, cadence.nowNanos(), passNanos);
        for (Candidate candidate : shortlist) {
            candidate.standing = estimator.standing(candidate.location);
            // Waiting in a queue can multiply a location's effect on latency.
            candidate.ceiling = Math.min(100, 50 * estimator.shareOf(candidate.location) * (point.latency ? 3 : 1));
            // A line of a worthless context is still checked now and then.
            candidate.ceiling = Math.min(candidate.ceiling, Math.max(candidate.mostDerived, candidate.ceiling / 10));
        }
        var allocation = new Allocation(shortlist);
        leader = allocation.leader();
        Timing usual = tail.usualTiming(Timing.forPeriod(point.name, point.periodNanos()), point.latency);
        Cadence.Point slow = cadence.owedATurn(point);
        if (slow == null && planProbe(wide, usual)) return;
        Timing timing =
                slow == null ? usual.stretched(lengths.factor()) : Timing.forPeriod(slow.name, slow.periodNanos());
        if (planner.makesOnlyBaselines()) timing = timing.unhurried();
        var doubts = new Controls.Doubts(
                point.latency ? LoadCheck.Limit.CODE : knowledge.limit(),
                !point.latency,
                estimator.fidelity,
                quotaPeriodNanos > 0,
                estimator.devices.areWaitedFor,
                Stream.concat(wide.stream(), Stream.ofNullable(leader)).toList());
        if (slow == null && survey != null && tail.isOwedATurn()) {
            var field = Stream.concat(shortlist.stream(), wide.stream()).toList();
            Timing own = tail.ownTiming(timing);
            planned.addAll(
                    planner.planForTail(avoid -> tail.pick(field, estimator.sampled, avoid), allocation, doubts, own));
            tail.spend(planned.size() * own.costNanos());
            return;
        }
        planned.addAll(planner.plan(allocation, wide, candidates.justSeen(), doubts, timing));
        if (slow != null) slow.servedNanos += planned.size() * timing.costNanos();
        tail.earn(planned.size() * timing.costNanos(), point.latency || knowledge.limit() == LoadCheck.Limit.LOAD);
    }

    /** Returns whether it is time to try the best target with longer windows. */
    private boolean planProbe(List<Candidate> wide, Timing usual) {
        Candidate best = leader != null
                ? leader
                : wide.stream().max(Comparator.comparingDouble(Candidate::gain)).orElse(null);
        if (best == null
                || quotaPeriodNanos != 0
                || !planner.choosesSpeedups()
                || knowledge.limit() == LoadCheck.Limit.LOAD) return false;
        int factor = lengths.startProbe(best, usual, cadence.nowNanos());
        if (factor == 0) return false;
        probed = best;
        planned.addAll(planner.probe(best, usual.stretched(factor)));
        return true;
    }
}
