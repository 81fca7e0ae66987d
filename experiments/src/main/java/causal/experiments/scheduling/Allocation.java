package causal.experiments.scheduling;

import causal.core.Experiment.Stage;
import causal.core.Stack;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Shares the experiments out. Every candidate has a weight for how much one more could change the answer, and the next
 * goes to the one with the most weight per experiment so far.
 */
final class Allocation {
    /** Enough for the report to give a figure. */
    private static final int SCREENING = 3;

    private static final int LEADERS = 2;
    private static final double WORTHWHILE = 1;
    private static final double LARGE = 3;
    private static final double SCREENING_BOOST = 3;
    private static final double CHALLENGER = 0.6;
    private static final double ALSO_RAN = 0.35;
    private static final double RULED_OUT = 0.01;
    private static final double CALL_SITE = 0.4;
    private static final int REFINED_BEFORE_CALL_SITES = 6;
    private static final int CALL_SITES = 5;
    private static final double CALL_SITE_SHARE = 0.05;
    /** Large, to stand out from the noise; then the reported one, so that no figure rests on the curve's shape. */
    private static final int[] SCREENING_SPEEDUPS = {75, 50, 50, 50};
    /** Not 100, at which other threads can be paused without end. */
    private static final int[] REFINING_SPEEDUPS = {50, 50, 75, 50, 25, 50, 90, 50, 35, 50, 65, 50, 15};

    private final List<Candidate> field;
    private final List<Candidate> leaders = new ArrayList<>();
    /** What a candidate must be able to gain to be a challenger. */
    private final double bar;

    /** The candidates' standings are up to date. */
    Allocation(List<Candidate> shortlist) {
        field = new ArrayList<>(shortlist);
        while (leaders.size() < LEADERS) {
            Candidate best = null;
            for (Candidate candidate : shortlist) {
                boolean eligible = candidate.gain() >= WORTHWHILE && candidate.paysBy(1.5);
                if (!eligible || leaders.contains(candidate)) continue;
                if (best == null || candidate.gain() > best.gain()) best = candidate;
            }
            if (best == null) break;
            leaders.add(best);
        }
        if (leaders.size() == LEADERS) {
            Candidate last = leaders.get(LEADERS - 1);
            bar = Math.max(
                    WORTHWHILE,
                    Math.max(last.gain() - last.standing.error(), leaders.get(0).gain() / 4));
        } else {
            bar = leaders.isEmpty()
                    ? WORTHWHILE
                    : Math.max(WORTHWHILE, leaders.get(0).gain() / 4);
        }
        for (Candidate leader : leaders) addCallSites(leader);
    }

    private void addCallSites(Candidate leader) {
        if (leader.refinements < REFINED_BEFORE_CALL_SITES || !leader.paysBy(3)) return;
        List<Candidate> sites = new ArrayList<>();
        for (Candidate site : leader.callSites.values()) {
            if (site.nanos >= CALL_SITE_SHARE * leader.nanos) sites.add(site);
        }
        if (sites.size() < 2) return;
        sites.sort((one, other) -> Double.compare(other.nanos, one.nanos));
        field.addAll(sites.subList(0, Math.min(CALL_SITES, sites.size())));
    }

    @Nullable
    Candidate leader() {
        return leaders.isEmpty() ? null : leaders.get(0);
    }

    /** Whether any candidate may gain enough for its own experiments to tell much, beside contexts that are known this well. */
    boolean hasLargeCandidate(double contextError) {
        return field.stream()
                .anyMatch(candidate -> candidate.activity == Stack.Activity.RUNNING
                        && candidate.ceiling >= LARGE * Math.max(1, contextError));
    }

    /** The neediest candidate; the one to avoid only if it is alone. */
    Candidate pick(@Nullable Candidate avoid) {
        Candidate best = field.get(0);
        double most = Double.NEGATIVE_INFINITY;
        for (Candidate candidate : field) {
            double need = weight(candidate) / (candidate.tries + 1);
            // Two experiments on one baseline tell less than two on their own.
            if (candidate.equals(avoid)) need /= 3;
            if (need > most) {
                most = need;
                best = candidate;
            }
        }
        return best;
    }

    private double weight(Candidate candidate) {
        double boost = candidate.tries < SCREENING ? SCREENING_BOOST : 1;
        if (leaders.contains(candidate)) return boost;
        if (candidate.location.isCallSite()) return boost * CALL_SITE;
        // So cold that a window would hardly catch a sample.
        if (candidate.ceiling < WORTHWHILE / 10) return RULED_OUT * candidate.ceiling;
        double hope = candidate.hope();
        if (hope >= bar) return boost * CHALLENGER * (1 + hope / 100);
        double best = leaders.isEmpty() ? bar : leaders.get(0).gain();
        return boost * (RULED_OUT + ALSO_RAN * hope / best);
    }

    /** Once picked, a location stays picked: whether its later experiments count must not depend on how they went. */
    Stage stage(Candidate candidate) {
        boolean picked = candidate.refinements > 0 || (leaders.contains(candidate) && candidate.tries >= SCREENING);
        return picked ? Stage.REFINE : Stage.SCREEN;
    }

    static int speedup(Candidate candidate, Stage stage) {
        return stage == Stage.REFINE
                ? REFINING_SPEEDUPS[candidate.refinements % REFINING_SPEEDUPS.length]
                : SCREENING_SPEEDUPS[candidate.tries % SCREENING_SPEEDUPS.length];
    }
}
