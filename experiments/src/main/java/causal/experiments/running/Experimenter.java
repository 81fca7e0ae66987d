package causal.experiments.running;

import causal.core.Experiment;
import causal.experiments.region.Point;
import causal.experiments.scheduling.Trial;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Makes one experiment: a lead-in, then a window from one visit to another. */
final class Experimenter {
    private static final long CHORE_NANOS = 300_000_000;
    private static final long WATCH_NANOS = 2_000_000;
    /** A visit is noticed within this part of the window's length, but waking more often would disturb the program. */
    private static final int POLLS_PER_WINDOW = 150;

    private static final long SHORTEST_POLL_NANOS = 100_000;
    private static final long LONGEST_POLL_NANOS = 10_000_000;

    private final Observer observer;
    private final BooleanSupplier isOver;
    private final BooleanSupplier isStopped;
    private final Runnable chores;
    private @Nullable Meter meter;
    private long nextChoresNanos;
    private boolean closedOnVisit;

    /**
     * Takes the ways to tell that a window is spoilt.
     *
     * @param isOver whether the program has ended; cheap
     * @param isStopped whether it or the launcher is stopped
     * @param chores takes a tally; it is run between windows and during long ones
     */
    Experimenter(Observer observer, BooleanSupplier isOver, BooleanSupplier isStopped, Runnable chores) {
        this.observer = observer;
        this.isOver = isOver;
        this.isStopped = isStopped;
        this.chores = chores;
    }

    /** Empty if the program ended or stopped meanwhile. */
    Optional<Experiment> perform(Trial trial) {
        long samples = observer.collector.samples();
        long failedUnwinds = observer.collector.failedUnwinds();
        Meter closed = measure(trial);
        meter = null;
        observer.clock.stop();
        boolean tallies = closed == null || observer.isTallyDue();
        if (tallies) chores.run();
        // A stopped program makes no visits. A stopped launcher can wait for the next tally.
        if (closed == null || ((tallies || !closedOnVisit) && isStopped.getAsBoolean())) return Optional.empty();
        return closed.result(
                trial, observer.startNanos(), observer.surroundings(samples, failedUnwinds, closed.wallNanos()));
    }

    /** Whether the last window ended on a visit, rather than by running out of patience. */
    boolean closedOnVisit() {
        return closedOnVisit;
    }

    private @Nullable Meter measure(Trial trial) {
        observer.startPlan(trial);
        long now = System.nanoTime();
        nextChoresNanos = now + CHORE_NANOS;
        if (!waitUntil(now + trial.leadInNanos()) || !awaitVisit(trial)) return null;
        Meter open = new Meter(observer.region, observer.clock, observer.points);
        meter = open;
        if (!waitUntil(open.startedNanos() + trial.lengthNanos()) || !awaitVisit(trial)) return null;
        open.close();
        return open;
    }

    private boolean awaitVisit(Trial trial) {
        Point point = null;
        for (Point each : observer.points) {
            if (each.name().equals(trial.alignOn()) && (point == null || point.isLatency())) point = each;
        }
        closedOnVisit = false;
        if (point == null) return true;
        long pollNanos =
                Math.max(SHORTEST_POLL_NANOS, Math.min(trial.lengthNanos() / POLLS_PER_WINDOW, LONGEST_POLL_NANOS));
        long visits = point.visits();
        long now = System.nanoTime();
        for (long end = now + trial.patienceNanos(); now < end && point.visits() == visits; now = System.nanoTime()) {
            if (!waitUntil(now + pollNanos)) return false;
        }
        closedOnVisit = point.visits() != visits;
        return true;
    }

    private boolean waitUntil(long end) {
        while (true) {
            long now = System.nanoTime();
            if (!observer.clock.beat(now) || isOver.getAsBoolean()) return false;
            if (meter != null) meter.watch(now);
            if (now >= end) return true;
            if (now >= nextChoresNanos) {
                nextChoresNanos = now + CHORE_NANOS;
                chores.run();
                if (isStopped.getAsBoolean()) return false;
                continue;
            }
            long nap = Math.min(end, nextChoresNanos) - now;
            // At random, so as not to keep in step with the requests.
            if (meter != null && meter.needsWatching())
                nap = Math.min(nap, ThreadLocalRandom.current().nextLong(2 * WATCH_NANOS));
            LockSupport.parkNanos(nap);
        }
    }
}
