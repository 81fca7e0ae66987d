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

/** The usual course: short windows from the program's first visit on, each beside a baseline. */
final class PairedWindows extends Course {
    private final OneHost oneHost = new OneHost();

    /** Windows that waited in vain for their closing visit. If no other comes, they measured the shutting down. */
    private final List<Experiment> held = new ArrayList<>();

    private long visitsWhenHeld;
    private int finished;
    private boolean hasBegun;
    private long beginNanos;

    /** Once the program has visited a point of the user's own, the scheduler sees no automatic ones. */
    private boolean hasOwnPoints;

    private boolean hadOwnPoints;

    PairedWindows(RunSettings settings, Subject subject, Logbook logbook) {
        super(settings, subject, logbook);
    }

    @Override
    Optional<Trial> next(long now, boolean isPossible) {
        if (subject.visits() == 0) return Optional.empty();
        if (!hasBegun || isSpoilt()) beginNanos = now;
        hasBegun = true;
        hadOwnPoints = hasOwnPoints;
        Scheduler scheduler = scheduler();
        Optional<Trial> trial = isPossible && isTimeFor(now, beginNanos) ? scheduler.next() : Optional.empty();
        trial.ifPresent(logbook::announce);
        return trial;
    }

    /** A window that is cut to an automatic point may be long, and the user's own come first. */
    @Override
    boolean isSpoilt() {
        return hasOwnPoints != hadOwnPoints;
    }

    @Override
    void record(Experiment experiment, boolean closedOnVisit) {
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
        for (Throughput visits : tally.visits()) hasOwnPoints |= !subject.isAutomatic(visits.point());
        tellScheduler(oneHost.correct(new Tally(
                tally.startNanos(), tally.wallNanos(), tally.pauseNanos(), steering(tally.visits()), tally.samples())));
    }

    @Override
    void finish(boolean ranToItsEnd) {
        release(false);
    }

    @Override
    public int experiments() {
        return finished;
    }

    private List<Throughput> steering(List<Throughput> all) {
        return all.stream()
                .filter(each -> !hasOwnPoints || !subject.isAutomatic(each.point()))
                .toList();
    }

    private void release(boolean wasVisited) {
        if (held.isEmpty() || (!wasVisited && subject.visitsAt(any -> true) == visitsWhenHeld)) return;
        held.forEach(logbook::add);
        finished += held.size();
        held.clear();
    }
}
