package causal.experiments.running;

import causal.core.UserError;
import causal.experiments.cli.Backend;
import causal.experiments.cli.RunSettings;
import causal.experiments.code.elf.NativeModule;
import causal.experiments.code.elf.Scope;
import causal.experiments.hosts.Job;
import causal.experiments.launch.Console;
import causal.experiments.launch.Executable;
import causal.experiments.launch.Preload;
import causal.experiments.launch.Ranks;
import causal.experiments.launch.Starter;
import causal.experiments.measuring.Apparatus;
import causal.experiments.measuring.Coordinator;
import causal.experiments.measuring.Course;
import causal.experiments.measuring.Observer;
import causal.experiments.recording.Recorder;
import causal.experiments.recording.Summaries;
import causal.experiments.sampling.PerfSamplers;
import causal.experiments.system.Clock;
import causal.experiments.system.Libc;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;

/** One execution of the program under the profiler. */
public final class ProfiledRun implements AutoCloseable {
    /** Processes that outlive the program by less than this were only on their way out. */
    private static final long STRAGGLER_NANOS = 200_000_000;

    private static final long DAEMON_CHECK_NANOS = 100_000_000;
    /** A run that has made no progress by then is recorded anyway. */
    private static final long PATIENCE_NANOS = 5_000_000_000L;
    /** How a shell, env or the loader says that a program could not be started. */
    private static final Set<Integer> NOT_STARTED = Set.of(126, 127);

    /**
     * How the run went.
     *
     * @param endsList no later run should start
     * @param settled the leaders are settled, and the user asked to stop then
     */
    public record Result(int status, boolean endsList, boolean settled) {}

    private final RunSettings settings;
    private final Starter starter;
    private final Console console;
    private final Summaries summaries;
    private final Executable executable;
    private final Recorder recorder;
    private final Apparatus apparatus;
    private final Observer observer;
    private final Job job;
    private final RunLog log;
    private final Course course;
    private final Coordinator coordinator;
    private final Diagnosis diagnosis;
    private long nextDaemonCheckNanos;
    private boolean daemonsEnded;

    /** Throws a UserError for whatever would keep the run from being profiled or its results from being kept. */
    public ProfiledRun(RunSettings settings, Starter starter, Console console, Summaries summaries) {
        this.settings = settings;
        this.starter = starter;
        this.console = console;
        this.summaries = summaries;
        executable = Executable.find(settings.command().get(0), starter.environment())
                .map(Executable::of)
                .orElse(Executable.PROFILABLE);
        Scope scope = new Scope(Ranks.scopeWithoutLauncher(settings), settings.mode());
        recorder = new Recorder(settings.output().journal(), console);
        boolean usesPerf = settings.enabled() && usesPerf();
        if (settings.enabled()) {
            NativeModule.requireLibdw();
            settings.output().prepare();
            settings.cozOutput().ifPresent(settings.output()::checkCozTarget);
        }
        apparatus = Apparatus.open(settings, scope, usesPerf, recorder);
        observer = new Observer(apparatus, recorder, starter.pid());
        job = new Job(settings, starter, apparatus, observer, recorder);
        log = new RunLog(settings, starter.environment(), apparatus, job, recorder, console);
        course = Course.of(settings, observer, job.members(), log);
        coordinator = new Coordinator(Clock.REAL, observer, job.members(), course);
        diagnosis = new Diagnosis(settings, apparatus, observer, recorder, executable);
    }

    /** Returns when the process that was launched has ended. */
    public Result perform() {
        var preload = new Preload(starter.environment(), settings);
        if (settings.enabled() && !executable.objectsToPreload())
            preload.addShim(apparatus.shared().address());
        if (settings.enabled()) AutomaticPoints.turnOn(settings, apparatus.shared(), preload);
        List<String> changes = preload.changes();
        // Made first, since the JVM takes milliseconds to link a lambda.
        BiConsumer<Starter.Outcome, Throwable> atEnd = (outcome, failure) -> course.markEnd();
        course.markStart();
        CompletableFuture<Starter.Outcome> program =
                starter.run(job.command(), changes).whenComplete(atEnd);
        while (settings.enabled() && !program.isDone()) {
            step(program::isDone);
            if (job.isRecordedElsewhere()) continue;
            diagnosis.warnEarly();
            if (!recorder.hasBegun() && System.nanoTime() - observer.startNanos() > PATIENCE_NANOS) log.run();
        }
        Starter.Outcome outcome = program.join();
        while (settings.enabled() && job.awaitsSiblings(outcome)) {
            step(() -> !job.awaitsSiblings(outcome));
            course.markEnd();
        }
        boolean killed = outcome.killed();
        finish(!outcome.toldToEnd() && !killed);
        if (outcome.startError() != 0) {
            console.error("cannot run " + settings.command().get(0) + ": "
                    + Libc.describe(outcome.startError())
                    + ".\n  Check its name and permissions. A program in this folder needs ./ before its name.");
            return new Result(outcome.status(), true, false);
        }
        if (!settings.enabled()) return new Result(outcome.status(), outcome.toldToEnd(), false);
        boolean showedNothing = !recorder.hasBegun() && observer.visits() == 0 && !job.isRecordedElsewhere();
        if (showedNothing && NOT_STARTED.contains(outcome.status())) {
            console.note(
                    "nothing was recorded or removed: status " + outcome.status()
                            + " means that the command could not start its program.\n  Check that it runs without the profiler.");
            return new Result(outcome.status(), true, false);
        }

        daemonsEnded = outcome.toldToEnd() || stragglersEnd();
        boolean badScope = conclude();
        int status = outcome.status() == 0 && badScope ? 1 : outcome.status();
        return new Result(status, outcome.toldToEnd() || killed || badScope, course.isSettled());
    }

    /** If the program has left processes running, lets the launcher return and profiles them until they end. */
    public void followDaemons(int status) {
        if (daemonsEnded || job.isRecordedElsewhere() || !settings.enabled() || settings.endToEnd()) return;
        summaries.publish();
        console.note("the program has left processes running. They are profiled until they end, or until process "
                + ProcessHandle.current().pid() + " is ended.");
        console.close();
        starter.leave(status);
        while (!daemonsHaveEnded()) step(this::daemonsHaveEnded);
        finish(false);
        conclude();
    }

    private boolean usesPerf() {
        if (settings.backend() == Backend.TIMER) return false;
        Optional<String> obstacle = PerfSamplers.obstacle();
        if (obstacle.isEmpty()) return true;
        String remedy = "Set kernel.perf_event_paranoid to 2 or less, and allow perf_event_open in the container";
        if (settings.backend() == Backend.PERF) {
            throw new UserError(
                    "perf events are not available: " + obstacle.get() + ".", remedy + ", or pass -b timer.");
        }
        recorder.note("perf events are not available (" + obstacle.get()
                + "), so timers take the samples, fewer of them.\n  " + remedy + ".");
        return false;
    }

    private void step(BooleanSupplier isOver) {
        if (!job.followLeader()) coordinator.step(isOver);
    }

    private void finish(boolean ranToItsEnd) {
        coordinator.finish(ranToItsEnd);
        console.clearStatus();
    }

    /** Returns whether the scope flags matched no code. */
    private boolean conclude() {
        if (job.isRecordedElsewhere()) {
            if (starter.standing() == Starter.Standing.ALONE) summaries.add(settings, log.id, true, false);
            return false;
        }
        if (!recorder.hasBegun()) log.run();
        boolean isExplained = job.conclude(course.experiments());
        boolean badScope = diagnosis.conclude(
                isExplained ? 1 : course.experiments(),
                daemonsEnded,
                !RunLog.canonical(settings.scope()).isEmpty());
        recorder.flush();
        summaries.add(settings, log.id, apparatus.collector().samples() > 0, daemonsEnded);
        return badScope;
    }

    private boolean stragglersEnd() {
        for (long end = System.nanoTime() + STRAGGLER_NANOS; ; LockSupport.parkNanos(STRAGGLER_NANOS / 20)) {
            long now = System.nanoTime();
            boolean spawning = apparatus.processes().mayBeSpawning(now);
            if (apparatus.processes().living().isEmpty()) {
                if (!spawning) return true;
            } else if (now > end) {
                return false;
            }
        }
    }

    private boolean daemonsHaveEnded() {
        long now = System.nanoTime();
        if (!daemonsEnded && now >= nextDaemonCheckNanos) {
            nextDaemonCheckNanos = now + DAEMON_CHECK_NANOS;
            daemonsEnded = !apparatus.processes().mayBeSpawning(now)
                    && apparatus.processes().living().isEmpty();
        }
        return daemonsEnded;
    }

    @Override
    public void close() {
        course.abandon();
        observer.close();
        recorder.closeInto(summaries.backlog);
        // A rank's launcher has no later run to wait for, and may leave the summaries to another.
        if (starter.standing() != Starter.Standing.ALONE) summaries.backlog.finish();
    }
}
