package causal.experiments.measuring;

import causal.core.Experiment;
import causal.core.Tally;
import causal.experiments.scheduling.Trial;
import causal.experiments.system.Clock;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The driver's loop: plan, wait, measure and record. A course chooses the trials, the subject and the members carry them
 * out, and all time comes from one clock. A window runs from one visit to another, after a lead-in.
 */
public final class Coordinator {
    private static final long EAGER_NAP_NANOS = 5_000_000;
    private static final long EAGER_FOR_NANOS = 300_000_000;
    private static final long NAP_NANOS = 40_000_000;
    private static final long AGREEMENT_NAP_NANOS = 1_000_000;

    private static final long RESTING_NAP_NANOS = 100_000_000;
    /** A few ticks, in which the threads notice that a rest is over. */
    private static final long WAKING_NANOS = 12_000_000;

    private static final long LONG_AGO_NANOS = 60_000_000_000L;

    /** A tally costs the driver about a millisecond, however few samples it holds. */
    private static final long TALLY_NANOS = 300_000_000;

    /** A visit is noticed within this part of the window's length, but waking more often would disturb the program. */
    private static final int POLLS_PER_WINDOW = 150;

    private static final long SHORTEST_POLL_NANOS = 100_000;
    private static final long LONGEST_POLL_NANOS = 10_000_000;

    private final Clock clock;
    private final Subject subject;
    private final Members members;
    private final Course course;
    private BooleanSupplier isOver = () -> false;
    private Subject.@Nullable Window window;
    private long talliedNanos;
    private long nextTallyNanos;
    private boolean closedOnVisit;
    private boolean mayBeStopped;
    private boolean isSampling = true;

    public Coordinator(Clock clock, Subject subject, Members members, Course course) {
        this.clock = clock;
        this.subject = subject;
        this.members = members;
        this.course = course;
        talliedNanos = subject.startNanos();
    }

    /** Makes one experiment, or waits a moment. An experiment during which {@code isOver} turns true is dropped. */
    public void step(BooleanSupplier isOver) {
        this.isOver = isOver;
        if (!isSampling && !course.wantsSamples(clock.nanos())) {
            members.rest();
            doze();
            return;
        }
        if (!isSampling) resumeSampling();
        long now = clock.nanos();
        subject.beat(now);
        boolean isPossible = members.areReady(now) && !(mayBeStopped && subject.isStopped());
        Optional<Trial> trial = course.next(now, isPossible);
        if (trial.isPresent()) {
            Optional<Experiment> result = perform(trial.get());
            mayBeStopped = result.isEmpty();
            result.ifPresent(experiment -> course.record(experiment, closedOnVisit));
            if (result.isPresent()) return;
        }
        members.rest();
        if (!course.wantsSamples(now)) {
            tally();
            suspendSampling();
        } else if (course.isResting(now)) {
            doze();
        } else if (!isOver.getAsBoolean()) {
            clock.nap(now - subject.startNanos() < EAGER_FOR_NANOS ? EAGER_NAP_NANOS : NAP_NANOS);
            if (!isOver.getAsBoolean()) tally();
        }
    }

    private void doze() {
        clock.nap(RESTING_NAP_NANOS);
        if (clock.nanos() >= nextTallyNanos) tally();
    }

    /** Leaves the program alone until a step has work to do. It takes an old heartbeat to mean that the driver has gone. */
    public void suspendSampling() {
        isSampling = false;
        subject.beat(clock.nanos() - LONG_AGO_NANOS);
    }

    private void resumeSampling() {
        subject.beat(clock.nanos());
        clock.nap(WAKING_NANOS);
        tally();
        isSampling = true;
    }

    /** Call it once the program has ended. */
    public void finish(boolean ranToItsEnd) {
        subject.stop();
        tally();
        course.finish(ranToItsEnd);
    }

    private Optional<Experiment> perform(Trial wanted) {
        while (true) {
            Optional<Experiment> measured =
                    members.nextFor(wanted, clock.nanos()).flatMap(this::measure);
            Optional<Experiment> result = measured.flatMap(members::take);
            if (measured.isEmpty() || result.isPresent()) return result;
        }
    }

    /** Empty if the program ended or stopped meanwhile. */
    private Optional<Experiment> measure(Trial trial) {
        Subject.Window closed = agreeOn(trial) ? keepOpen(trial) : null;
        window = null;
        subject.stop();
        long now = clock.nanos();
        // Sooner at first, while the program's code and threads are still being found.
        boolean tallies =
                closed == null || now - talliedNanos >= Math.min(TALLY_NANOS, (now - subject.startNanos()) / 10);
        if (tallies) tally();
        // A stopped program makes no visits. A stopped launcher can wait for the next tally.
        if (closed == null || members.haveLeft() || ((tallies || !closedOnVisit) && subject.isStopped()))
            return Optional.empty();
        return closed.result(trial);
    }

    private boolean agreeOn(Trial trial) {
        if (members.areAbsent()) return true;
        subject.start(trial);
        members.order(trial, clock.nanos());
        for (; !isOver.getAsBoolean(); clock.nap(AGREEMENT_NAP_NANOS)) {
            subject.beat(clock.nanos());
            Members.Agreement agreement = members.agreement(clock.nanos());
            if (agreement != Members.Agreement.AWAITED) return agreement == Members.Agreement.REACHED;
        }
        return false;
    }

    private Subject.@Nullable Window keepOpen(Trial trial) {
        subject.start(trial);
        long now = clock.nanos();
        nextTallyNanos = now + TALLY_NANOS;
        if (!waitUntil(now + trial.leadInNanos()) || !awaitVisit(trial)) return null;
        Subject.Window open = subject.open();
        window = open;
        if (!waitUntil(open.startedNanos() + trial.lengthNanos()) || !awaitVisit(trial)) return null;
        open.close();
        return open;
    }

    private boolean awaitVisit(Trial trial) {
        long pollNanos =
                Math.max(SHORTEST_POLL_NANOS, Math.min(trial.lengthNanos() / POLLS_PER_WINDOW, LONGEST_POLL_NANOS));
        Predicate<String> isAlignedOn = trial.alignOn()::equals;
        long visits = subject.visitsAt(isAlignedOn);
        closedOnVisit = false;
        for (long end = clock.nanos() + trial.patienceNanos(); !closedOnVisit && clock.nanos() < end; ) {
            if (!waitUntil(clock.nanos() + pollNanos)) return false;
            closedOnVisit = subject.visitsAt(isAlignedOn) != visits;
        }
        return true;
    }

    private boolean waitUntil(long end) {
        while (true) {
            long now = clock.nanos();
            if (!subject.beat(now) || isOver.getAsBoolean() || course.isSpoilt()) return false;
            long longestNap = window == null ? Long.MAX_VALUE : window.watch(now);
            if (now >= end) return true;
            if (now < nextTallyNanos) {
                clock.nap(Math.min(longestNap, Math.min(end, nextTallyNanos) - now));
            } else {
                tally();
                if (subject.isStopped()) return false;
            }
        }
    }

    /** Passes on what has been sampled and counted so far. Steps do it by themselves now and then. */
    public void tally() {
        members.listen();
        Tally tally = subject.tally();
        // Visits without samples would dilute every share.
        if (isSampling) course.observe(tally);
        talliedNanos = clock.nanos();
        nextTallyNanos = talliedNanos + TALLY_NANOS;
    }
}
