package causal.experiments.measuring;

import causal.core.Experiment;
import causal.core.Profile;
import causal.core.Tally;
import causal.core.format.Tallies;
import causal.experiments.cli.RunSettings;
import causal.experiments.scheduling.Scheduler;
import causal.experiments.scheduling.Trial;
import java.util.Optional;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** The experiments of one run: which comes next, and what becomes of each. It starts the scheduler when it first needs it. */
public abstract class Course {
    /** A program may go on for days before its first experiment, and have stacks without end. */
    private static final long REMEMBERED_NANOS = 60_000_000_000L;

    final RunSettings settings;
    final Subject subject;
    final Logbook logbook;

    private final Tallies beforeScheduling = new Tallies();
    private long beforeSchedulingNanos;
    private @Nullable Scheduler scheduler;
    private Profile history = Profile.EMPTY;

    Course(RunSettings settings, Subject subject, Logbook logbook) {
        this.settings = settings;
        this.subject = subject;
        this.logbook = logbook;
    }

    public static Course of(RunSettings settings, Subject subject, Members members, Logbook logbook) {
        return settings.endToEnd()
                ? new WholeRun(settings, subject, members, logbook)
                : new PairedWindows(settings, subject, members, logbook);
    }

    /** The trial to measure now, if a window is possible and wanted. */
    abstract Optional<Trial> next(long now, boolean isPossible);

    void record(Experiment experiment, boolean closedOnVisit) {}

    /** Whether the trial under way has become pointless. */
    boolean isSpoilt() {
        return false;
    }

    /** Whether it wants no experiments for now, so as to cost less. */
    boolean isResting(long now) {
        return false;
    }

    boolean wantsSamples(long now) {
        return true;
    }

    abstract void observe(Tally tally);

    abstract void finish(boolean ranToItsEnd);

    /** Call it between steps, when another command joins. Windows that still await a visit measured an idle program. */
    public void admit(double maxSlowdownPercent) {}

    /** Call it just before the program starts. */
    public void markStart() {}

    /** Any thread may call it, at the moment when the program ends. A later call moves the end. */
    public void markEnd() {}

    /** After this, {@link #markEnd} leaves the subject alone. */
    public void abandon() {}

    public abstract int experiments();

    /** Whether the program has come far enough for experiments between its visits. */
    public boolean hasBegun() {
        return false;
    }

    /** Whether the user's duration is over, counted from that moment, or until then from the start. */
    public boolean isPastDuration(long now) {
        return isPastDuration(now, subject.startNanos());
    }

    /** Whether that duration has been spent at a progress point. Gains in run time need samples of the whole run. */
    public boolean isComplete(long now) {
        return false;
    }

    public boolean isSettled() {
        return scheduler != null && scheduler.settled();
    }

    /** A plug-in that comes late may show that the earlier runs were of another build. */
    Scheduler scheduler() {
        Profile earlier = logbook.earlierRuns();
        if (scheduler == null) {
            scheduler = new Scheduler(
                    settings.speedups(),
                    settings.untilConfident(),
                    earlier,
                    logbook.run(),
                    new SplittableRandom(settings.seed()));
            scheduler.observe(beforeScheduling.drain());
        } else if (!earlier.equals(history)) {
            scheduler = scheduler.withHistory(earlier, logbook.run());
        }
        history = earlier;
        return scheduler;
    }

    /** Forgets this run's experiments so far. */
    void restartScheduler() {
        if (scheduler != null) scheduler = scheduler.withHistory(history, logbook.run());
    }

    void tellScheduler(Tally tally) {
        if (scheduler == null) remember(tally);
        else scheduler.observe(tally);
        logbook.showProgress(experiments(), scheduler == null ? Optional.empty() : scheduler.leader());
    }

    private void remember(Tally tally) {
        if (beforeSchedulingNanos > REMEMBERED_NANOS) {
            beforeScheduling.drain();
            beforeSchedulingNanos = 0;
        }
        beforeScheduling.add(tally);
        beforeSchedulingNanos += tally.wallNanos();
    }

    /** Whether the user's wait is over and their duration is not, counted from a moment. */
    boolean isTimeFor(long now, long sinceNanos) {
        return (now - sinceNanos) / 1e9 >= settings.waitSeconds() && !isPastDuration(now, sinceNanos);
    }

    boolean isPastDuration(long now, long sinceNanos) {
        return settings.durationSeconds() > 0
                && (now - sinceNanos) / 1e9 > settings.waitSeconds() + settings.durationSeconds();
    }
}
