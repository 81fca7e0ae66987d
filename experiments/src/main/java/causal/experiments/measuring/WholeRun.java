package causal.experiments.measuring;

import causal.core.Instrument;
import causal.core.Tally;
import causal.core.Throughput;
import causal.experiments.cli.RunSettings;
import causal.experiments.scheduling.Scheduler;
import causal.experiments.scheduling.Trial;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An end-to-end run: one window from the program's start to its end, with one visit. Its end comes from the thread that
 * sees it, since the driver's own may be reading debug information for seconds yet; hence the locking.
 */
final class WholeRun extends Course {
    /** Without earlier runs to go by, the location is picked after so many samples. */
    private static final int SAMPLES_TO_PICK_FROM = 8;

    private final Members members;
    private Subject.@Nullable Window window;
    private @Nullable Trial trial;
    private long firstNanos;
    private volatile long lastNanos = Long.MAX_VALUE;
    private int finished;

    WholeRun(RunSettings settings, Subject subject, Members members, Logbook logbook) {
        super(settings, subject, logbook);
        this.members = members;
    }

    @Override
    public void markStart() {
        window = subject.open();
        firstNanos = window.startedNanos() - subject.startNanos();
    }

    @Override
    public synchronized void markEnd() {
        if (window == null) return;
        window.close();
        lastNanos = firstNanos + window.wallNanos();
    }

    @Override
    public synchronized void abandon() {
        window = null;
    }

    @Override
    Optional<Trial> next(long now, boolean isPossible) {
        if (subject.samplesInScope() > 0) steer(scheduler(), now);
        return Optional.empty();
    }

    private synchronized void steer(Scheduler scheduler, long now) {
        if (lastNanos != Long.MAX_VALUE) return;
        if (trial != null && subject.isStopped()) window = null;
        if (window == null || !isTimeFor(now, subject.startNanos())) {
            subject.stop();
        } else if (trial == null
                && members.areAbsent()
                && (!logbook.earlierRuns().runs().isEmpty() || subject.samplesInScope() >= SAMPLES_TO_PICK_FROM)) {
            scheduler.nextWholeRun().map(this::choose).ifPresent(subject::start);
        }
    }

    private Trial choose(Trial chosen) {
        trial = chosen;
        logbook.announce(chosen);
        return chosen;
    }

    /** The tallies are cut to the window, and the program's own points do not count. */
    @Override
    void observe(Tally tally) {
        long start = Math.max(firstNanos, Math.min(tally.startNanos(), lastNanos));
        long wall = Math.max(start, Math.min(tally.startNanos() + tally.wallNanos(), lastNanos)) - start;
        var confined =
                new Tally(start, wall, Math.min(tally.pauseNanos(), wall), List.of(), tally.samples(), tally.ranks());
        logbook.add(confined);
        tellScheduler(confined);
    }

    /** A run that was cut short is no experiment. One that ended before a location was picked is a baseline. */
    @Override
    void finish(boolean ranToItsEnd) {
        if (window != null && trial == null && subject.samplesInScope() > 0)
            scheduler().nextWholeRun().ifPresent(picked -> choose(picked.with(Instrument.NONE)));
        if (window != null && trial != null && ranToItsEnd && members.areAbsent()) {
            window.result(trial).ifPresent(run -> {
                List<Throughput> oneVisit = List.of(new Throughput(settings.endToEndPoint(), 1));
                logbook.add(new Tally(lastNanos, 0, 0, oneVisit, List.of()));
                logbook.add(run.with(oneVisit, run.remote()));
                finished++;
            });
        }
        abandon();
    }

    @Override
    public int experiments() {
        return finished;
    }
}
