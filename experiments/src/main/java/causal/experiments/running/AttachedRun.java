package causal.experiments.running;

import causal.experiments.attaching.Attachment;
import causal.experiments.cli.RunSettings;
import causal.experiments.launch.Console;
import causal.experiments.launch.Executable;
import causal.experiments.launch.Starter;
import causal.experiments.protocol.ListeningPorts;
import causal.experiments.protocol.SharedMemory;
import causal.experiments.recording.Summaries;
import java.util.concurrent.Future;

/** One run on a process that the profiler did not start, and that it leaves running. */
public final class AttachedRun {
    private static final long CHECK_NANOS = 100_000_000;

    private final Profiling profiling;
    private final Attachment attachment;
    private final Future<?> interruption;
    private long nextCheckNanos = System.nanoTime();
    private boolean hasEnded;

    private AttachedRun(Profiling profiling, Attachment attachment, Future<?> interruption) {
        this.profiling = profiling;
        this.attachment = attachment;
        this.interruption = interruption;
    }

    /** Returns whether another run may follow. Throws a UserError if the process cannot be attached to. */
    public static boolean perform(RunSettings settings, Starter starter, Console console, Summaries summaries) {
        if (!settings.enabled()) return false;
        Future<?> interruption = starter.interruption();
        try (var profiling = new Profiling(settings, Executable.PROFILABLE, starter, console, summaries)) {
            AttachedRun run;
            SharedMemory shared = profiling.apparatus.shared();
            try (var attachment = Attachment.to(
                    settings.pid(), shared, starter.environment(), pid -> ListeningPorts.mark(pid, shared))) {
                console.note("attached to process " + settings.pid()
                        + (settings.durationSeconds() > 0 ? "." : ". Ctrl-C detaches and shows the findings."));
                run = new AttachedRun(profiling, attachment, interruption);
                run.measure();
            }
            console.note(
                    run.hasEnded
                            ? "process " + settings.pid() + " has ended."
                            : "detached; process " + settings.pid() + " runs on.");
            boolean badScope = profiling.conclude(true);
            return !badScope && !run.hasEnded && !interruption.isDone() && !profiling.course.isSettled();
        }
    }

    private void measure() {
        // It covers the time before the last process came, whose samples are missing.
        profiling.observer.tally();
        for (long start = System.nanoTime(); !isOver() && !isPastDuration(start) && !profiling.course.isSettled(); ) {
            profiling.step(this::isOver);
            attachment.tell(profiling.recorder::note);
        }
        profiling.course.markEnd();
        profiling.finish(false);
    }

    /** The duration counts from the first experiment. A program that gives no cause for one is not waited for longer. */
    private boolean isPastDuration(long startNanos) {
        long now = System.nanoTime();
        if (profiling.observer.isWarmingUp()) return false;
        if (profiling.course.hasBegun()) return profiling.course.isPastDuration(now);
        return profiling.course.isPastDuration(now - (startNanos - profiling.observer.startNanos()));
    }

    private boolean isOver() {
        long now = System.nanoTime();
        if (now >= nextCheckNanos) {
            nextCheckNanos = now + CHECK_NANOS;
            hasEnded = !attachment.hasProcesses();
        }
        return hasEnded || interruption.isDone();
    }
}
