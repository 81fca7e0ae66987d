package causal.experiments.scheduling;

import causal.analysis.estimation.Estimator;
import causal.analysis.estimation.SampledTime;
import causal.analysis.verdicts.Gains;
import causal.core.Experiment;
import causal.core.Location;
import causal.core.LocationInfo;
import causal.core.Profile;
import causal.core.Run;
import causal.core.RunInfo;
import causal.core.Stack;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The wide targets of a run: its contexts, from which every line's gain is derived, and the branches that check them.
 * They are drawn up again as the samples grow. A context that stays much the same keeps its name and its experiments.
 */
final class Survey {
    private static final int FEWEST_SAMPLES = 150;
    private static final double SAME_CONTEXT = 0.72;
    private static final double SOONEST_AGAIN_NANOS = 3e8;
    private static final double GROWTH = 0.4;
    /** Once the run is old, it is drawn up this often, or after another tenth of it. */
    private static final double LATEST_AGAIN_NANOS = 5e9;

    private static final int FEWEST_TRIES = 3;
    private static final double BRANCH_WEIGHT = 0.3;
    private static final double WORTHLESS_WEIGHT = 0.3;
    private static final double WAITING_WEIGHT = 0.12;
    /** Small lines need a curve's slope at 0, so most lie below the usual knees. */
    private static final int[] SPEEDUPS = {50, 20, 25, 15, 20, 50, 20, 10, 25, 35, 20, 75};

    private final CandidateTable candidates;
    private final Knowledge knowledge;
    private final Map<Location, Set<Location>> known = new LinkedHashMap<>();
    private final Set<Location> splits = new LinkedHashSet<>();
    private final List<Candidate> contexts = new ArrayList<>();
    private final List<Candidate> branches = new ArrayList<>();
    private final boolean triesBranches;
    private double dueNanos;

    /** A subtree would reach beyond a scope that the user has narrowed. */
    Survey(CandidateTable candidates, Knowledge knowledge, Profile history, RunInfo run) {
        this.candidates = candidates;
        this.knowledge = knowledge;
        triesBranches = run.scope().isEmpty();
        for (Run earlier : knowledge.runs()) {
            for (Experiment experiment : earlier.experiments()) {
                LocationInfo info = history.locations().get(experiment.location());
                if (info != null && !info.members().isEmpty()) known.put(info.location(), info.members());
            }
        }
        known.forEach((context, members) -> knowledge.define(context, members));
    }

    /** Those that are running now, with their standings brought up to date. */
    List<Candidate> running(Estimator estimator, List<Candidate> shortlist, double nowNanos, double periodNanos) {
        if (nowNanos >= dueNanos) drawUp(estimator, shortlist, nowNanos);
        List<Candidate> running = new ArrayList<>();
        for (Candidate candidate :
                Stream.concat(contexts.stream(), branches.stream()).toList()) {
            SampledTime.Spent spent = estimator.sampled.in(candidate.location);
            if (spent.count() > candidate.samples) candidate.lastSeenNanos = nowNanos;
            candidate.samples = spent.count();
            candidate.activity = spent.activity();
            candidate.standing = estimator.standing(candidate.location);
            candidate.ceiling = Math.min(50, 50 * estimator.shareOf(candidate.location));
            if (candidates.isRunning(candidate, nowNanos, periodNanos)) running.add(candidate);
        }
        return running;
    }

    private void drawUp(Estimator estimator, List<Candidate> shortlist, double nowNanos) {
        SampledTime sampled = estimator.sampled;
        if (candidates.lines().stream().mapToLong(line -> line.samples).sum() < FEWEST_SAMPLES
                && nowNanos < 2 * SOONEST_AGAIN_NANOS) return;
        dueNanos = nowNanos
                + Math.max(
                        SOONEST_AGAIN_NANOS, Math.min(GROWTH * nowNanos, Math.max(LATEST_AGAIN_NANOS, nowNanos / 10)));
        if (contexts.stream().anyMatch(context -> context.tries > FEWEST_TRIES)) {
            Gains gains = knowledge.gains(estimator);
            splits.addAll(gains.disagreeing().stream()
                    .filter(part -> part.kind() != Location.Kind.CONTEXT)
                    .toList());
            splits.forEach(part -> candidates.candidate(part).disagrees = true);
            shortlist.forEach(line -> line.mostDerived = gains.mostDerivedFor(line.location));
        }
        var guess = new FirstGuess(sampled, splits);
        List<Set<Location>> groups = guess.contexts();
        contexts.clear();
        groups.forEach(lines -> contexts.add(contextOf(lines, guess)));
        branches.clear();
        if (triesBranches) Branches.of(sampled, groups).forEach(branch -> branches.add(candidates.candidate(branch)));
    }

    private Candidate contextOf(Set<Location> lines, FirstGuess guess) {
        Set<Location> members = guess.membersOf(lines);
        Location name = known.entrySet().stream()
                .map(earlier -> Map.entry(earlier.getKey(), guess.likeness(lines, earlier.getValue())))
                .filter(earlier -> earlier.getValue() >= SAME_CONTEXT)
                .max(Map.Entry.comparingByValue())
                .map(Map.Entry::getKey)
                .orElseGet(() -> nameFor(members));
        Candidate context = candidates.candidate(name);
        if (!members.equals(context.members)) {
            context.members = members;
            known.put(name, members);
            knowledge.define(name, members);
        }
        return context;
    }

    /** By its first members, so that launchers which share a journal do not give one name to different contexts. */
    private static Location nameFor(Set<Location> members) {
        return Location.of(
                Location.Kind.CONTEXT,
                "context "
                        + Integer.toHexString(members.stream()
                                .mapToInt(member -> member.name().hashCode())
                                .sum()));
    }

    /** The neediest of those that are running. */
    static Candidate pick(List<Candidate> running, @Nullable Candidate avoid) {
        return Collections.max(
                running,
                Comparator.comparingDouble(
                        candidate -> weight(candidate) / (candidate.tries + 1) / (candidate.equals(avoid) ? 3 : 1)));
    }

    private static double weight(Candidate candidate) {
        double weight = Math.sqrt(candidate.ceiling / 50);
        if (candidate.location.kind() != Location.Kind.CONTEXT && !candidate.disagrees) weight *= BRANCH_WEIGHT;
        if (candidate.tries >= FEWEST_TRIES && candidate.paysBy(2)) return weight;
        if (candidate.activity != Stack.Activity.RUNNING) weight *= WAITING_WEIGHT;
        return candidate.tries < FEWEST_TRIES
                ? 2 * weight
                : candidate.hope() < candidate.ceiling / 5 ? WORTHLESS_WEIGHT * weight : weight;
    }

    static int speedup(Candidate candidate) {
        return SPEEDUPS[candidate.tries % SPEEDUPS.length];
    }
}
