package causal.experiments.running;

import causal.analysis.statistics.Finding;
import causal.core.Experiment;
import causal.core.Location;
import causal.core.Profile;
import causal.core.Run;
import causal.core.RunInfo;
import causal.core.Tally;
import causal.core.Throughput;
import causal.core.format.Tallies;
import causal.experiments.launching.Console;
import causal.experiments.region.Point;
import causal.experiments.scheduling.Scheduler;
import causal.experiments.scheduling.Trial;
import causal.experiments.settings.RunSettings;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The experiments of one run, from the program's first visit to its end. */
final class Campaign {
    private static final long EAGER_NAP_NANOS = 5_000_000;
    private static final long EAGER_FOR_NANOS = 300_000_000;
    private static final long NAP_NANOS = 40_000_000;
    private static final long STATUS_NANOS = 500_000_000;
    /** Without earlier runs to go by, an end-to-end run picks its location after so many samples. */
    private static final int SAMPLES_TO_PICK_FROM = 8;

    private final RunSettings settings;
    private final Observer observer;
    private final Job job;
    private final OwnPoints ownPoints;
    private final Recorder recorder;
    private final Binaries binaries;
    private final Windows windows;
    private final Console console;
    private final BooleanSupplier isStopped;
    private final Supplier<Profile> begin;
    private final Tallies beforeScheduling = new Tallies();
    private @Nullable Scheduler scheduler;
    private List<RunInfo> earlierRuns = List.of();
    private boolean hasNewBinaries;
    private long firstExperimentNanos;
    private boolean wasStopped;
    private int started;
    private @Nullable Trial wholeRunTrial;
    private @Nullable Meter wholeRun;
    private boolean hasEnded;
    private long statusNanos;
    private long statusVisits;

    /** {@code begin} starts the run's record, and returns the earlier runs of the code that has run so far. */
    Campaign(
            RunSettings settings,
            Observer observer,
            Job job,
            Recorder recorder,
            Binaries binaries,
            Console console,
            BooleanSupplier isStopped,
            Supplier<Profile> begin) {
        this.settings = settings;
        this.observer = observer;
        this.job = job;
        ownPoints = new OwnPoints(observer.points);
        this.recorder = recorder;
        this.binaries = binaries;
        windows = new Windows(
                recorder::add,
                () -> observer.points.stream().mapToLong(Point::visits).sum());
        this.console = console;
        this.isStopped = isStopped;
        this.begin = begin;
        statusNanos = observer.startNanos();
    }

    int experiments() {
        return windows.finished();
    }

    boolean isSettled() {
        return scheduler != null && scheduler.settled();
    }

    /** Call just before the program starts. */
    void open() {
        if (!settings.endToEnd()) return;
        wholeRun = new Meter(observer.region, observer.clock, List.of());
        recorder.confine(wholeRun.startedNanos() - observer.startNanos(), Long.MAX_VALUE);
    }

    /**
     * Any thread may call it, at the moment when the program ends: the driver's own may be reading debug information for
     * seconds yet. A later call moves the end.
     */
    synchronized void markEnd() {
        hasEnded = true;
        if (wholeRun == null) return;
        wholeRun.close();
        long first = wholeRun.startedNanos() - observer.startNanos();
        recorder.confine(first, first + wholeRun.wallNanos());
    }

    /** After this, {@link #markEnd} leaves the shared memory alone. */
    synchronized void abandon() {
        wholeRun = null;
    }

    /** Makes one experiment, or waits a moment. An experiment during which {@code isOver} turns true is dropped. */
    void step(BooleanSupplier isOver) {
        long now = System.nanoTime();
        observer.clock.beat(now);
        if (job.followLeader()) return;
        if (scheduler == null && (settings.endToEnd() ? observer.collector.samplesInScope() : observer.visits()) > 0) {
            startScheduling(now);
        }
        if (scheduler != null && hasNewBinaries) reviewHistory(scheduler);
        boolean expired =
                settings.durationSeconds() > 0 && now - firstExperimentNanos > settings.durationSeconds() * 1e9;
        if (scheduler != null
                && now >= firstExperimentNanos
                && !expired
                && !settings.endToEnd()
                && job.allowsExperiments(now)) {
            Optional<Trial> trial = scheduler.next();
            if (trial.isPresent() && experiment(scheduler, trial.get(), isOver)) return;
        }
        job.rest();
        if (scheduler != null && now >= firstExperimentNanos && settings.endToEnd()) steerWholeRun(scheduler, expired);
        if (!isOver.getAsBoolean()) {
            LockSupport.parkNanos(
                    started == 0 && now - observer.startNanos() < EAGER_FOR_NANOS ? EAGER_NAP_NANOS : NAP_NANOS);
        }
        if (!isOver.getAsBoolean()) chores();
    }

    /** Call after {@link #markEnd}. A run that was cut short is no end-to-end experiment. */
    void close(boolean ranToItsEnd) {
        observer.clock.stop();
        Tally last = observer.tally(!settings.endToEnd());
        binaries.recordNew();
        windows.releaseIfVisited();
        if (wholeRun != null && wholeRunTrial == null && observer.collector.samplesInScope() > 0) {
            wholeRunTrial = baselineAfter(last).orElse(null);
        }
        if (wholeRun != null && wholeRunTrial != null && ranToItsEnd && job.isOnOneHost()) {
            wholeRun.result(wholeRunTrial, observer.startNanos(), observer.surroundings(0, 0, wholeRun.wallNanos()))
                    .ifPresent(this::finishWholeRun);
        }
        abandon();
        wholeRunTrial = null;
        console.clearStatus();
    }

    /** An end-to-end run that ended before a location was picked had nothing sped up, and so is a baseline. */
    private Optional<Trial> baselineAfter(Tally last) {
        Scheduler known = scheduler != null ? scheduler : startScheduling(System.nanoTime());
        known.observe(last);
        Optional<Trial> baseline =
                known.nextWholeRun().map(trial -> new Trial(trial.location(), 0, trial.stage(), 0, 0, 0, "", 0));
        baseline.ifPresent(this::announce);
        return baseline;
    }

    private Scheduler startScheduling(long now) {
        Profile history = begin.get();
        earlierRuns = runsOf(history);
        hasNewBinaries = false;
        scheduler = new Scheduler(
                settings.speedups(), settings.untilConfident(), history, new SplittableRandom(settings.seed()));
        scheduler.observe(beforeScheduling.drain());
        firstExperimentNanos =
                (settings.endToEnd() ? observer.startNanos() : now) + (long) (settings.waitSeconds() * 1e9);
        return scheduler;
    }

    /** A plug-in that comes late may show that the earlier runs were of another build. */
    private void reviewHistory(Scheduler current) {
        hasNewBinaries = false;
        Profile history = begin.get();
        if (runsOf(history).equals(earlierRuns)) return;
        earlierRuns = runsOf(history);
        scheduler = current.withHistory(history);
    }

    private static List<RunInfo> runsOf(Profile history) {
        return history.runs().stream().map(Run::info).toList();
    }

    private boolean experiment(Scheduler scheduler, Trial trial, BooleanSupplier isOver) {
        if (wasStopped && isStopped.getAsBoolean()) return false;
        announce(trial);
        boolean hadOwnPoints = ownPoints.areVisited();
        // A window that is cut to an automatic point may be long, and the user's own come first.
        BooleanSupplier isSpoilt = () -> isOver.getAsBoolean() || ownPoints.areVisited() != hadOwnPoints;
        var experimenter = new Experimenter(observer, isSpoilt, isStopped, this::chores);
        Optional<Experiment> result = job.perform(trial, experimenter, isSpoilt);
        wasStopped = result.isEmpty();
        result.ifPresent(experiment -> {
            scheduler.record(ownPoints.in(experiment));
            windows.add(experiment, experimenter.closedOnVisit());
        });
        return result.isPresent();
    }

    /** Synchronized, so that the end is never read from a plan that is changing, and no plan starts after it. */
    private synchronized void steerWholeRun(Scheduler scheduler, boolean expired) {
        if (hasEnded) return;
        if (wholeRunTrial != null && isStopped.getAsBoolean()) wholeRun = null;
        if (expired || wholeRun == null) {
            observer.clock.stop();
        } else if (wholeRunTrial == null
                && job.isOnOneHost()
                && (!earlierRuns.isEmpty() || observer.collector.samplesInScope() >= SAMPLES_TO_PICK_FROM)) {
            scheduler.nextWholeRun().ifPresent(trial -> {
                wholeRunTrial = trial;
                observer.startPlan(trial);
                announce(trial);
            });
        }
    }

    private void finishWholeRun(Experiment run) {
        List<Throughput> oneVisit = List.of(new Throughput(settings.endToEndPoint(), 1));
        recorder.add(new Tally(run.startNanos() + run.wallNanos(), 0, 0, oneVisit, List.of()));
        var whole = new Experiment(
                run.location(),
                run.speedupPercent(),
                run.stage(),
                run.pair(),
                run.startNanos(),
                run.wallNanos(),
                run.pauseNanos(),
                run.selectedSamples(),
                run.selectedNanos(),
                oneVisit,
                List.of(),
                run.health());
        windows.add(whole, true);
    }

    private void announce(Trial trial) {
        // Scripts written for AMD's tool look for these words.
        if (++started > 1 && !console.wantsDetail()) return;
        String what = console.wantsDetail()
                ? ": %s by %d %%".formatted(trial.location().name(), trial.speedupPercent())
                : "";
        console.note("Starting causal experiment #" + started + what);
    }

    private void chores() {
        job.readLetters();
        windows.releaseIfVisited();
        boolean hadOwnPoints = ownPoints.areVisited();
        Tally tally = ownPoints.in(observer.tally(!settings.endToEnd()));
        hasNewBinaries |= binaries.recordNew();
        if (scheduler != null) scheduler.observe(tally);
        else beforeScheduling.add(tally);
        long now = System.nanoTime();
        if (ownPoints.areVisited() != hadOwnPoints) firstExperimentNanos = now + (long) (settings.waitSeconds() * 1e9);
        job.recordRanks(now);
        if (now - statusNanos >= STATUS_NANOS && console.wantsStatus()) showStatus(now);
    }

    /** Only while the program makes progress: one that does not may be showing a prompt. */
    private void showStatus(long now) {
        double rate = (observer.visits() - statusVisits) * 1e9 / (now - statusNanos);
        statusNanos = now;
        statusVisits = observer.visits();
        if (rate == 0) return;
        String leader = Optional.ofNullable(scheduler)
                .flatMap(Scheduler::leader)
                .map(Campaign::describe)
                .orElse("none yet");
        console.status("%d experiments, %,.0f visits/s, leader: %s".formatted(experiments(), rate, leader));
    }

    private static String describe(Finding leader) {
        Location location = leader.location();
        String name = location.kind() == Location.Kind.LINE
                ? location.name().substring(location.name().lastIndexOf('/') + 1)
                : location.name();
        return leader.gain() == null
                ? name
                : "%s (%+.0f %%)".formatted(name, leader.gain().value());
    }
}
