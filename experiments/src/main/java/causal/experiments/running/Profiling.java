package causal.experiments.running;

import causal.core.UserError;
import causal.experiments.cli.Backend;
import causal.experiments.cli.RunSettings;
import causal.experiments.code.elf.NativeModule;
import causal.experiments.code.elf.Scope;
import causal.experiments.hosts.Job;
import causal.experiments.launch.Console;
import causal.experiments.launch.Executable;
import causal.experiments.launch.Ranks;
import causal.experiments.launch.Starter;
import causal.experiments.measuring.Apparatus;
import causal.experiments.measuring.Coordinator;
import causal.experiments.measuring.CostLimit;
import causal.experiments.measuring.Course;
import causal.experiments.measuring.Observer;
import causal.experiments.recording.Commands;
import causal.experiments.recording.Recorder;
import causal.experiments.recording.Summaries;
import causal.experiments.sampling.PerfSamplers;
import causal.experiments.system.Clock;
import causal.shim.Layout;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** The parts of one run, put together. They are the same whether the program was launched or already runs. */
final class Profiling implements AutoCloseable {
    /** A run that has made no progress by then is recorded anyway. */
    private static final long PATIENCE_NANOS = 5_000_000_000L;

    private static final long STOPPED_NAP_NANOS = 250_000_000;

    final Recorder recorder;
    final Apparatus apparatus;
    final Observer observer;
    final Job job;
    final Course course;

    private final RunSettings settings;
    private final Starter starter;
    private final Console console;
    private final Summaries summaries;
    private final RunLog log;
    private final Coordinator coordinator;
    private final Diagnosis diagnosis;
    private boolean hasStopped;
    private boolean hasBadScope;

    Profiling(RunSettings settings, Executable executable, Starter starter, Console console, Summaries summaries) {
        this.settings = settings;
        this.starter = starter;
        this.console = console;
        this.summaries = summaries;
        Scope scope = new Scope(Ranks.scopeWithoutLauncher(settings), settings.mode());
        recorder = new Recorder(settings.output().journal(), console);
        boolean usesPerf = settings.enabled() && usesPerf();
        if (settings.enabled()) {
            NativeModule.requireLibdw();
            settings.output().prepare();
            settings.cozOutput().ifPresent(settings.output()::checkCozTarget);
        }
        apparatus = Apparatus.open(settings, scope, usesPerf, recorder);
        if (settings.enabled()) AutomaticPoints.turnOn(settings, apparatus.shared());
        observer = new Observer(apparatus, recorder, settings.pid() == 0 ? starter.pid() : settings.pid());
        job = new Job(settings, starter, apparatus, observer, recorder);
        log = new RunLog(settings, starter.environment(), apparatus, job, recorder, console);
        course = Course.of(settings, observer, job.members(), log);
        coordinator = new Coordinator(Clock.REAL, observer, job.members(), course);
        diagnosis = new Diagnosis(settings, apparatus, observer, recorder, executable);
    }

    private boolean usesPerf() {
        // The process could not stop our events if we were held up, and their signal kills once it has detached.
        if (settings.pid() != 0 && settings.backend() == Backend.PERF)
            throw new UserError("--pid samples with timers only.", "Drop -b perf.");
        if (settings.backend() == Backend.TIMER || settings.pid() != 0) return false;
        if (settings.backend() == Backend.AUTO && !CostLimit.affordsPerf(settings.maxSlowdownPercent())) return false;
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

    void step(BooleanSupplier isOver) {
        if (hasStopped) {
            // A new process waits for this.
            apparatus.places().searchNewModules();
            apparatus.goRuntimes().answer();
            if (!isOver.getAsBoolean()) Clock.REAL.nap(STOPPED_NAP_NANOS);
            return;
        }
        if (!job.followLeader()) coordinator.step(isOver);
        if (job.isRecordedElsewhere()) return;
        diagnosis.warnEarly();
        if (!recorder.hasBegun() && System.nanoTime() - observer.startNanos() > PATIENCE_NANOS) log.run();
    }

    /** Call it between steps. */
    void admit(Commands.Command command, double maxSlowdownPercent) {
        log.admit(command);
        course.admit(maxSlowdownPercent);
    }

    void finish(boolean ranToItsEnd) {
        if (!hasStopped) coordinator.finish(ranToItsEnd);
        console.clearStatus();
    }

    /** Ends the run while its program goes on. Nothing is sampled or recorded from now on. */
    void stop() {
        finish(false);
        conclude(true);
        hasStopped = true;
        coordinator.suspendSampling();
        apparatus.shared().putLong(Layout.SHARED_AUTOMATIC_AT, 0);
        PerfSamplers perf = apparatus.perf();
        if (perf != null) perf.close();
    }

    boolean hasStopped() {
        return hasStopped;
    }

    boolean givesRunTime() {
        return diagnosis.givesRunTime();
    }

    /** Call it between steps. */
    void bringJournalUpToDate() {
        if (!hasStopped) coordinator.tally();
        if (!recorder.hasBegun() && observer.hasVisits()) log.run();
        recorder.flush();
    }

    boolean showedNothing() {
        return !recorder.hasBegun() && observer.visits() == 0 && !job.isRecordedElsewhere();
    }

    void showFindingsSoFar() {
        if (job.isRecordedElsewhere() || starter.standing() == Starter.Standing.INNER) return;
        if (!recorder.hasBegun()) log.run();
        console.clearStatus();
        recorder.flush();
        summaries.showSoFar(settings.output());
    }

    /** Returns whether the scope flags matched no code. */
    boolean conclude(boolean isFinal) {
        if (hasStopped) return hasBadScope;
        if (job.isRecordedElsewhere()) {
            if (starter.standing() == Starter.Standing.ALONE) summaries.add(settings, log.id, true, false);
            return false;
        }
        if (!recorder.hasBegun()) log.run();
        boolean isExplained = job.conclude(course.experiments());
        hasBadScope = diagnosis.conclude(
                isExplained ? 1 : course.experiments(),
                isFinal,
                !RunLog.canonical(settings.scope()).isEmpty());
        recorder.flush();
        summaries.add(settings, log.id, apparatus.collector().samples() > 0, isFinal);
        return hasBadScope;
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
