package causal.experiments.scheduling;

import causal.analysis.estimation.Estimator;
import causal.core.Experiment;
import causal.core.Instrument;
import causal.core.Location;
import causal.core.Stack;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** A location that could be tried: what the samples say of it, and what has been tried so far. */
final class Candidate {
    private static final double HOPE_ERRORS = 2.5;

    final Location location;
    /** Whether samples count for it, as opposed to a wider target or a call site. */
    boolean ranked;

    /** Whether it was found not to be worth what its context is. */
    boolean disagrees;

    Set<Location> members = Set.of();

    final Map<String, Candidate> callSites = new HashMap<>();
    Stack.Activity activity = Stack.Activity.RUNNING;
    long samples;
    double nanos;
    double lastSeenNanos = Double.NEGATIVE_INFINITY;
    /** The tallies of this run that had a sample of it, and their length together. */
    int sightings;

    double sightedNanos;

    int tries;
    int refinements;
    int baselines;

    Estimator.Standing standing = Estimator.Standing.UNKNOWN;
    /** The most that it could gain, in percent, going by its share alone. */
    double ceiling;

    /** The top of its derived interval, when that was last worked out. */
    double mostDerived = Double.POSITIVE_INFINITY;

    Candidate(Location location) {
        this.location = location;
    }

    void count(Instrument instrument, Experiment.Stage stage) {
        if (instrument.isBaseline()) baselines++;
        if (!instrument.isSpeedup()) return;
        tries++;
        if (stage == Experiment.Stage.REFINE) refinements++;
    }

    boolean isRunning() {
        return activity == Stack.Activity.RUNNING;
    }

    double gain() {
        return standing.gain();
    }

    /** The most that it is likely to gain. */
    double hope() {
        return Math.max(0, Math.min(ceiling, standing.gain() + HOPE_ERRORS * standing.error()));
    }

    boolean paysBy(double standardErrors) {
        return tries >= 2 && standing.gain() > standardErrors * standing.error();
    }
}
