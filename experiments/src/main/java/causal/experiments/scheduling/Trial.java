package causal.experiments.scheduling;

import causal.core.Experiment;
import causal.core.Location;

/**
 * An experiment that is yet to be made. Lengths are wall time.
 *
 * @param leadInNanos how long the plan is in force before the window opens
 * @param alignOn the progress point on whose visits the window opens and closes, or empty to go by the clock alone
 * @param patienceNanos how long to wait for such a visit at either end before going on without it
 */
public record Trial(
        Location location,
        int speedupPercent,
        Experiment.Stage stage,
        long pair,
        long leadInNanos,
        long lengthNanos,
        String alignOn,
        long patienceNanos) {}
