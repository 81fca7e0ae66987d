package causal.experiments.scheduling;

import causal.core.Experiment;
import causal.core.Instrument;
import causal.core.Location;
import java.util.Set;

/**
 * An experiment that is yet to be made. Lengths are wall time.
 *
 * @param members of the location, if it is a context
 * @param leadInNanos how long the plan is in force before the window opens
 * @param alignOn the progress point on whose visits the window opens and closes, or empty to go by the clock alone
 * @param patienceNanos how long to wait for such a visit at either end before going on without it
 */
public record Trial(
        Location location,
        Instrument instrument,
        Experiment.Stage stage,
        long pair,
        long leadInNanos,
        long lengthNanos,
        String alignOn,
        long patienceNanos,
        Set<Location> members) {

    /** One that lasts for as long as it is left in force. */
    public static Trial untimed(Location location, Instrument instrument) {
        return new Trial(location, instrument, Experiment.Stage.RANDOM, 0, 0, 0, "", 0, Set.of());
    }

    /** A program that a quota stops has the same rate only over whole periods, after one in which the quota is used up. Each wait ends a little early, while the driver is stopped too, so that it wakes as the next period begins. */
    Trial inWholePeriods(long periodNanos) {
        if (periodNanos == 0) return this;
        long early = periodNanos / 6;
        long length = (lengthNanos + periodNanos - 1) / periodNanos * periodNanos - early;
        return new Trial(
                location,
                instrument,
                stage,
                pair,
                Math.max(leadInNanos, periodNanos - early),
                length,
                alignOn,
                patienceNanos + periodNanos,
                members);
    }

    public Trial with(Instrument other) {
        return new Trial(location, other, stage, pair, leadInNanos, lengthNanos, alignOn, patienceNanos, members);
    }
}
