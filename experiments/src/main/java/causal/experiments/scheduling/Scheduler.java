package causal.experiments.scheduling;

import causal.analysis.statistics.Curve;
import causal.analysis.statistics.Estimate;
import causal.analysis.statistics.Finding;
import causal.analysis.statistics.Metric;
import causal.analysis.statistics.Standings;
import causal.core.Experiment;
import causal.core.Latency;
import causal.core.Profile;
import causal.core.Run;
import causal.core.Tally;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Chooses the experiments of one run, spending them where they change the answer. For one thread. */
public final class Scheduler {
    /** Of a long history, only so many of the newest experiments steer, which bounds the cost of starting. */
    private static final int REMEMBERED_EXPERIMENTS = 5000;

    private static final int WHOLE_RUNS_IN_A_ROW = 4;

    private final Census census = new Census();
    private final Cadence cadence = new Cadence();
    private final Stretch stretch = new Stretch();
    private final Planner planner;
    private final @Nullable Settlement settlement;
    private final List<List<Experiment>> earlierPairs = new ArrayList<>();
    private final Map<String, Standings> standingsByPoint = new HashMap<>();

    private final Queue<Trial> planned = new ArrayDeque<>();
    private final List<Experiment> finished = new ArrayList<>();
    private boolean awaitingResult;
    private @Nullable Candidate probed;
    private @Nullable Candidate leader;
    private @Nullable Standings standings;

    /**
     * Continues from the earlier runs of the same build.
     *
     * @param speedups the user's group, drawn from uniformly; empty leaves the choice to the scheduler
     * @param untilConfident stop offering trials once the leaders are settled
     */
    public Scheduler(List<Integer> speedups, boolean untilConfident, Profile history, RandomGenerator random) {
        this(new Planner(speedups, random), untilConfident, history);
    }

    private Scheduler(Planner planner, boolean untilConfident, Profile history) {
        this.planner = planner;
        settlement = untilConfident ? new Settlement(history) : null;
        int older = -REMEMBERED_EXPERIMENTS;
        for (Run run : history.runs()) older += run.experiments().size();
        for (Run run : history.runs()) {
            for (Tally tally : run.tallies()) {
                census.add(tally, Double.NEGATIVE_INFINITY);
                cadence.remember(tally);
            }
            List<Experiment> pair = new ArrayList<>();
            for (Experiment experiment : run.experiments()) {
                if (older-- > 0) continue;
                census.candidate(experiment.location()).count(experiment.speedupPercent(), experiment.stage());
                noteLatencies(experiment);
                if (pair.isEmpty() || pair.get(0).pair() != experiment.pair()) {
                    pair = new ArrayList<>();
                    earlierPairs.add(pair);
                }
                pair.add(experiment);
            }
        }
    }

    /** One that starts again from other earlier runs, and goes on numbering this run's pairs. */
    public Scheduler withHistory(Profile history) {
        return new Scheduler(planner, settlement != null, history);
    }

    /** Takes what was sampled and counted since the last call. */
    public void observe(Tally tally) {
        cadence.observe(tally);
        census.add(tally, cadence.nowNanos());
    }

    /** Empty while there are no visits or no samples in scope, and for good once {@link #settled}. */
    public Optional<Trial> next() {
        // The program may have changed while a trial was dropped, so the rest of its pair would not compare.
        if (awaitingResult) planned.clear();
        awaitingResult = false;
        if (planned.isEmpty()) {
            finishPair();
            if (!settled()) planPair();
        }
        awaitingResult = !planned.isEmpty();
        return Optional.ofNullable(planned.poll());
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
        for (Candidate line : census.lines()) {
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
        best.count(speedup, Experiment.Stage.RANDOM);
        return Optional.of(new Trial(best.location, speedup, Experiment.Stage.RANDOM, 0, 0, 0, "", 0));
    }

    /** Takes the result of the last trial. */
    public void record(Experiment experiment) {
        awaitingResult = false;
        noteLatencies(experiment);
        finished.add(experiment);
        if (settlement != null) settlement.record(experiment);
    }

    /** Whether the report would call the leaders settled. It is asked only under {@code untilConfident}. */
    public boolean settled() {
        return settlement != null && settlement.isSettled(census, cadence);
    }

    /** The location that looks best so far, with a rough gain and no curve. */
    public Optional<Finding> leader() {
        if (leader == null || standings == null || !leader.paysBy(2)) return Optional.empty();
        boolean loadLimited = standings.isLimitedByLoad();
        boolean confirmed = standings.isLimitedByCode();
        double gain = loadLimited ? 0 : leader.gain();
        double margin = 2 * leader.standing.error();
        Finding.Shape unconfirmed = loadLimited ? Finding.Shape.LOAD_LIMITED : Finding.Shape.NOT_ENOUGH_DATA;
        return Optional.of(new Finding(
                leader.location,
                1,
                new Estimate(gain, confirmed ? gain - margin : 0, gain + margin),
                confirmed ? Finding.Shape.KEEPS_PAYING : unconfirmed,
                0,
                0,
                new Curve(List.of(), List.of()),
                leader.tries,
                leader.nanos / census.sampledNanos,
                leader.activity,
                List.of(),
                List.of()));
    }

    private void noteLatencies(Experiment experiment) {
        for (Latency latency : experiment.latencies()) {
            Cadence.Point point = cadence.point(latency.point());
            // Until its first experiment, a latency point looks like any other.
            if (!point.latency) standingsByPoint.remove(point.name);
            point.latency = true;
        }
    }

    private void finishPair() {
        if (finished.isEmpty()) return;
        if (probed != null && standings != null) {
            stretch.finishProbe(standings.compare(finished, probed.location, probed.share));
        } else {
            for (Standings each : standingsByPoint.values()) each.add(finished);
        }
        finished.clear();
    }

    private void planPair() {
        probed = null;
        Cadence.Point point = cadence.lead();
        if (point == null) return;
        List<Candidate> shortlist = census.shortlist(cadence.nowNanos(), point.periodNanos());
        if (shortlist.isEmpty()) return;
        Standings current = standingsOf(point);
        standings = current;
        double usualNanos = Math.max(1, current.usualNanos(census.wallNanos, census.pauseNanos, point.visits));
        for (Candidate candidate : shortlist) {
            candidate.share = candidate.nanos / usualNanos;
            candidate.standing = current.of(candidate.location, candidate.share);
            // Waiting in a queue can multiply a location's effect on latency.
            candidate.ceiling = Math.min(100, 50 * candidate.share * (point.latency ? 3 : 1));
        }
        var allocation = new Allocation(shortlist);
        leader = allocation.leader();
        Timing usual = Timing.forPeriod(point.name, point.periodNanos());
        Cadence.Point slow = cadence.owedATurn(point);
        int probe = slow == null && leader != null && planner.choosesSpeedups() && !current.isLimitedByLoad()
                ? stretch.startProbe(leader, usual, cadence.nowNanos())
                : 0;
        if (probe > 0 && leader != null) {
            probed = leader;
            planned.addAll(planner.probe(leader, usual.stretched(probe)));
            return;
        }
        Timing timing =
                slow == null ? usual.stretched(stretch.factor()) : Timing.forPeriod(slow.name, slow.periodNanos());
        if (planner.makesOnlyBaselines()) timing = timing.unhurried();
        planned.addAll(planner.plan(allocation, census.justSeen(), current, timing));
        if (slow != null) slow.servedNanos += planned.size() * timing.costNanos();
    }

    private Standings standingsOf(Cadence.Point point) {
        Standings known = standingsByPoint.get(point.name);
        if (known != null) return known;
        var fresh = new Standings(
                new Metric(point.name, point.latency ? Metric.Measure.MEAN_LATENCY : Metric.Measure.THROUGHPUT));
        for (List<Experiment> pair : earlierPairs) fresh.add(pair);
        standingsByPoint.put(point.name, fresh);
        return fresh;
    }
}
