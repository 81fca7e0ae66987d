package causal.experiments.measuring;

import causal.core.Experiment;
import causal.core.OneHost;
import causal.core.Tally;
import causal.core.Throughput;
import causal.experiments.cli.RunSettings;
import causal.experiments.scheduling.Scheduler;
import causal.experiments.scheduling.Trial;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The usual course: short windows from the program's first visit on, each beside a baseline. */
final class PairedWindows extends Course {
    private final OneHost oneHost = new OneHost();

    /** Windows that waited in vain for their closing visit. If no other comes, they measured the shutting down. */
    private final List<Experiment> held = new ArrayList<>();

    private long visitsWhenHeld;
    private int finished;
    private boolean hasBegun;
    private long beginNanos;
    private long restEndNanos = Long.MIN_VALUE;
    private boolean isBetweenPairs;
    /** The next trial of the pair, if it has to wait for the limit on the cost. */
    private @Nullable Trial waiting;

    /** What the windows are cut to. The scheduler sees only the best kind that the program has shown. */
    private enum Unit {
        WORK,
        AUTOMATIC_POINT,
        OWN_POINT
    }

    private final WorkUnit work = new WorkUnit();
    private final Members members;
    private final CostLimit costLimit;
    private Unit unit = Unit.WORK;
    private Unit plannedUnit = unit;

    PairedWindows(RunSettings settings, Subject subject, Members members, Logbook logbook) {
        super(settings, subject, logbook);
        this.members = members;
        costLimit = new CostLimit(settings.maxSlowdownPercent());
    }

    @Override
    Optional<Trial> next(long now, boolean isPossible) {
        if (unit == Unit.WORK ? !work.isNeeded() || !members.areAbsent() : subject.visits() == 0)
            return Optional.empty();
        if (!hasBegun || isSpoilt()) {
            beginNanos = now;
            waiting = null;
        }
        hasBegun = true;
        plannedUnit = unit;
        Scheduler scheduler = scheduler();
        scheduler.noteQuota(subject.throttlingPeriodNanos(now));
        Optional<Trial> trial =
                isPossible && isTimeFor(now, beginNanos) ? affordable(scheduler, now) : Optional.empty();
        trial.ifPresent(logbook::announce);
        return trial;
    }

    /** It rests between pairs where it can, since windows that lie close together compare best. */
    private Optional<Trial> affordable(Scheduler scheduler, long now) {
        if (waiting == null) {
            isBetweenPairs = scheduler.isBetweenPairs();
            restEndNanos = now + (isBetweenPairs ? costLimit.restBeforePair(now) : 0);
            if (isResting(now)) return Optional.empty();
            waiting = scheduler.next().orElse(null);
            if (waiting == null) return Optional.empty();
        }
        Trial trial = settings.speedups().isEmpty() ? costLimit.sized(waiting) : waiting;
        isBetweenPairs = false;
        restEndNanos = now + costLimit.restBefore(trial, now);
        if (isResting(now)) return Optional.empty();
        waiting = null;
        costLimit.start(trial, now);
        return Optional.of(trial);
    }

    @Override
    boolean isResting(long now) {
        return now < restEndNanos || isJournalFull(now);
    }

    @Override
    boolean wantsSamples(long now) {
        return (now >= restEndNanos || costLimit.affordsSamplingInRests()) && !isJournalFull(now);
    }

    private boolean isJournalFull(long now) {
        return isBetweenPairs && logbook.isResting(now - subject.startNanos());
    }

    @Override
    public void admit(double maxSlowdownPercent) {
        costLimit.tighten(maxSlowdownPercent);
        held.clear();
        waiting = null;
    }

    /** A window that is cut to an automatic point may be long, and the user's own come first. */
    @Override
    boolean isSpoilt() {
        return unit != plannedUnit;
    }

    @Override
    void record(Experiment experiment, boolean closedOnVisit) {
        costLimit.charge(experiment, subject.startNanos() + experiment.startNanos() + experiment.wallNanos());
        if (experiment.countsWork() && unit != Unit.WORK) return;
        scheduler().record(oneHost.correct(experiment.with(steering(experiment.throughputs()), experiment.remote())));
        release(false);
        held.add(experiment);
        visitsWhenHeld = subject.visitsAt(any -> true);
        release(closedOnVisit);
    }

    @Override
    void observe(Tally tally) {
        release(false);
        logbook.add(tally);
        if (hasBegun) costLimit.charge(tally, logbook.run().processors());
        if (unit == Unit.WORK && !tally.visits().isEmpty()) {
            unit = Unit.AUTOMATIC_POINT;
            restartScheduler();
        }
        if (tally.visits().stream().anyMatch(visits -> !subject.isAutomatic(visits.point()))) unit = Unit.OWN_POINT;
        tellScheduler(oneHost.correct(new Tally(
                tally.startNanos(),
                tally.wallNanos(),
                tally.pauseNanos(),
                unit == Unit.WORK ? work.visitsIn(tally) : steering(tally.visits()),
                tally.samples())));
    }

    @Override
    void finish(boolean ranToItsEnd) {
        release(false);
    }

    @Override
    public boolean hasBegun() {
        return hasBegun;
    }

    @Override
    public boolean isComplete(long now) {
        return hasBegun && unit != Unit.WORK && !isSpoilt() && isPastDuration(now);
    }

    @Override
    public boolean isPastDuration(long now) {
        return isPastDuration(now, hasBegun ? beginNanos : subject.startNanos());
    }

    @Override
    public int experiments() {
        return finished;
    }

    private List<Throughput> steering(List<Throughput> all) {
        return all.stream()
                .filter(each -> unit != Unit.OWN_POINT || !subject.isAutomatic(each.point()))
                .toList();
    }

    private void release(boolean wasVisited) {
        if (held.isEmpty() || (!wasVisited && subject.visitsAt(any -> true) == visitsWhenHeld)) return;
        held.forEach(logbook::add);
        finished += held.size();
        held.clear();
    }
}
