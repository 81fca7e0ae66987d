package causal.experiments.running;

import causal.experiments.cli.RunSettings;
import causal.experiments.hosts.Job;
import causal.experiments.joining.Owner;
import causal.experiments.launch.Console;
import causal.experiments.launch.Executable;
import causal.experiments.launch.Preload;
import causal.experiments.launch.Starter;
import causal.experiments.measuring.Apparatus;
import causal.experiments.measuring.Course;
import causal.experiments.recording.Summaries;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** One execution of the program under the profiler. */
public final class ProfiledRun implements AutoCloseable {
    /** Processes that outlive the program by less than this were only on their way out. */
    private static final long STRAGGLER_NANOS = 200_000_000;

    private static final long DAEMON_CHECK_NANOS = 100_000_000;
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
    private final @Nullable Owner owner;
    private final Executable executable;
    private final Profiling profiling;
    private final Apparatus apparatus;
    private final Job job;
    private final Course course;
    private long nextDaemonCheckNanos;
    private boolean daemonsEnded;
    private boolean hasShownFindings;

    /** Throws a UserError for whatever would keep the run from being profiled or its results from being kept. */
    public ProfiledRun(
            RunSettings settings, Starter starter, Console console, Summaries summaries, @Nullable Owner owner) {
        this.settings = settings;
        this.starter = starter;
        this.console = console;
        this.summaries = summaries;
        this.owner = owner;
        executable = Executable.named(settings.command().get(0), starter.environment());
        profiling = new Profiling(settings, executable, starter, console, summaries);
        apparatus = profiling.apparatus;
        job = profiling.job;
        course = profiling.course;
    }

    /** Returns when the process that was launched has ended. */
    public Result perform() {
        var preload = new Preload(starter.environment(), settings);
        if (settings.enabled() && !executable.objectsToPreload())
            preload.addShim(apparatus.shared().address());
        if (settings.enabled()) AutomaticPoints.offerTool(settings, preload);
        if (owner != null) owner.admit(settings, apparatus.shared().address(), apparatus.places());
        List<String> changes = preload.changes();
        // Made first, since the JVM takes milliseconds to link a lambda.
        BiConsumer<Starter.Outcome, Throwable> atEnd = (outcome, failure) -> course.markEnd();
        course.markStart();
        CompletableFuture<Starter.Outcome> program =
                starter.run(job.command(), changes).whenComplete(atEnd);
        while (settings.enabled() && !program.isDone()) {
            profiling.step(program::isDone);
            if (!hasShownFindings && course.hasBegun() && course.isPastDuration(System.nanoTime())) {
                hasShownFindings = true;
                profiling.showFindingsSoFar();
            }
        }
        Starter.Outcome outcome = program.join();
        while (settings.enabled() && job.awaitsSiblings(outcome)) {
            profiling.step(() -> !job.awaitsSiblings(outcome));
            course.markEnd();
        }
        boolean killed = outcome.killed();
        profiling.finish(!outcome.toldToEnd() && !killed);
        if (outcome.startError() != 0) {
            console.error(outcome.whyNotStarted(settings.command().get(0)));
            return new Result(outcome.status(), true, false);
        }
        if (!settings.enabled()) return new Result(outcome.status(), outcome.toldToEnd(), false);
        boolean showedNothing = profiling.showedNothing();
        if (showedNothing && NOT_STARTED.contains(outcome.status())) {
            console.note(
                    "nothing was recorded or removed: status " + outcome.status()
                            + " means that the command could not start its program.\n  Check that it runs without the profiler.");
            return new Result(outcome.status(), true, false);
        }

        daemonsEnded = owner == null ? outcome.toldToEnd() || stragglersEnd() : stragglersEnd() && owner.closeIfAlone();
        boolean badScope = profiling.conclude(daemonsEnded);
        int status = outcome.status() == 0 && badScope ? 1 : outcome.status();
        return new Result(status, outcome.toldToEnd() || killed || badScope, course.isSettled());
    }

    /** If the program has left processes running, lets the launcher return and profiles them until they end. */
    public void followDaemons(int status) {
        if (daemonsEnded || job.isRecordedElsewhere() || !settings.enabled() || settings.endToEnd()) return;
        summaries.publish();
        console.note((owner == null
                        ? "the program has left processes running"
                        : "other commands of " + settings.join() + " still run")
                + ". They are profiled until they end, or until process "
                + ProcessHandle.current().pid() + " is ended.");
        console.close();
        starter.leave(status);
        while (!daemonsHaveEnded()) profiling.step(this::daemonsHaveEnded);
        profiling.finish(false);
        profiling.conclude(true);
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
                    && apparatus.processes().living().isEmpty()
                    && (owner == null || owner.closeIfAlone());
        }
        return daemonsEnded;
    }

    @Override
    public void close() {
        profiling.close();
    }
}
