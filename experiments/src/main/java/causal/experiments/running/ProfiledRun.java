package causal.experiments.running;

import causal.experiments.cli.RunSettings;
import causal.experiments.hosts.Job;
import causal.experiments.launch.Console;
import causal.experiments.launch.Executable;
import causal.experiments.launch.Preload;
import causal.experiments.launch.Starter;
import causal.experiments.measuring.Course;
import causal.experiments.recording.Summaries;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/** One execution of the program under the profiler. */
public final class ProfiledRun implements AutoCloseable {
    /** How a shell, env or the loader says that a program could not be started. */
    private static final Set<Integer> NOT_STARTED = Set.of(126, 127);

    /**
     * How the run went.
     *
     * @param endsList no later run should start
     * @param settled the leaders are settled, and the user asked to stop then
     */
    public record Result(int status, boolean endsList, boolean settled) {}

    final Company company;

    private final RunSettings settings;
    private final Starter starter;
    private final Console console;
    private final Summaries summaries;
    private final Executable executable;
    private final Profiling profiling;
    private final Job job;
    private final Course course;
    private final Daemons daemons;
    private boolean isOutlived;
    private boolean hasShownFindings;

    /** Throws a UserError for whatever would keep the run from being profiled or its results from being kept. */
    public ProfiledRun(RunSettings settings, Starter starter, Console console, Summaries summaries) {
        this(settings, starter, console, summaries, parts -> Company.NONE);
    }

    ProfiledRun(
            RunSettings settings,
            Starter starter,
            Console console,
            Summaries summaries,
            Function<Profiling, Company> companyOf) {
        this.settings = settings;
        this.starter = starter;
        this.console = console;
        this.summaries = summaries;
        executable = Executable.named(settings.command().get(0), starter.environment());
        profiling = new Profiling(settings, executable, starter, console, summaries);
        job = profiling.job;
        course = profiling.course;
        daemons = new Daemons(profiling.apparatus.processes());
        company = companyOf.apply(profiling);
    }

    /** Returns when the process that was launched has ended. */
    public Result perform() {
        Starter.Outcome outcome = runProgram();
        boolean killed = outcome.killed();
        profiling.finish(!outcome.toldToEnd() && !killed);
        if (outcome.startError() != 0)
            console.error(outcome.whyNotStarted(settings.command().get(0)));
        if (!settings.enabled())
            return new Result(outcome.status(), outcome.toldToEnd() || outcome.startError() != 0, false);
        boolean neverStarted =
                outcome.startError() != 0 || (profiling.showedNothing() && NOT_STARTED.contains(outcome.status()));
        if (neverStarted && !company.hasEverCome()) {
            if (outcome.startError() == 0) {
                console.note(
                        "nothing was recorded or removed: status " + outcome.status()
                                + " means that the command could not start its program.\n  Check that it runs without the profiler.");
            }
            return new Result(outcome.status(), true, false);
        }

        // The user who ends a command does not end the daemons of the others.
        boolean followsDaemons = company.hasEverCome() || !(outcome.toldToEnd() || profiling.hasStopped());
        isOutlived = company.isPresent() || (followsDaemons && !daemons.endSoon());
        boolean badScope = profiling.conclude(!isOutlived);
        int status = outcome.status() == 0 && badScope ? 1 : outcome.status();
        return new Result(status, outcome.toldToEnd() || killed || badScope, course.isSettled());
    }

    private Starter.Outcome runProgram() {
        var preload = new Preload(starter.environment(), settings);
        if (settings.enabled() && !executable.objectsToPreload())
            preload.addShim(profiling.apparatus.shared().address());
        if (settings.enabled()) AutomaticPoints.offerTool(settings, preload);
        List<String> changes = preload.changes();
        // Made first, since the JVM takes milliseconds to link a lambda.
        BiConsumer<Starter.Outcome, Throwable> atEnd = (outcome, failure) -> course.markEnd();
        course.markStart();
        CompletableFuture<Starter.Outcome> program =
                starter.run(job.command(), changes).whenComplete(atEnd);
        if (!settings.enabled()) return program.join();
        profileUntil(program::isDone);
        Starter.Outcome outcome = program.join();
        while (job.awaitsSiblings(outcome)) {
            profiling.step(() -> !job.awaitsSiblings(outcome));
            course.markEnd();
        }
        return outcome;
    }

    /** If other processes outlive the program, lets the launcher return and profiles them until they end. */
    public void followDaemons(int status) {
        if (!isOutlived || job.isRecordedElsewhere() || settings.endToEnd()) return;
        summaries.publish();
        if (!profiling.hasStopped()) {
            String who = company.isPresent()
                    ? "other commands of " + settings.join() + " still run"
                    : "the program has left processes running";
            console.note(who + ". They are profiled until they end, or until process "
                    + ProcessHandle.current().pid() + " is ended.");
        }
        console.close();
        starter.leave(status);
        profileUntil(this::nothingIsLeft);
        profiling.finish(false);
        profiling.conclude(true);
    }

    private boolean nothingIsLeft() {
        if (company.isPresent()) return false;
        if (profiling.hasStopped() && !company.hasEverCome()) return true;
        return company.hasLeavers() ? daemons.endSoon() : daemons.haveEnded();
    }

    private void profileUntil(BooleanSupplier isOver) {
        BooleanSupplier isInterrupted = () -> company.hasNews() || isOver.getAsBoolean();
        for (company.takeNews(); !isOver.getAsBoolean(); company.takeNews()) {
            company.dismissLeavers();
            profiling.step(isInterrupted);
            if (!profiling.hasStopped()) heedDuration(System.nanoTime());
        }
    }

    private void heedDuration(long now) {
        if (course.isComplete(now) && !job.isRecordedElsewhere()) {
            profiling.stop();
            console.note("the time that -d gave is up. The program runs on at full speed.");
        } else if (!hasShownFindings && course.isPastDuration(now) && profiling.givesRunTime()) {
            console.note("the time that -d gave is up, but no progress point has been reached."
                    + "\n  The gains are then in the whole run's time, so sampling goes on.");
        } else {
            return;
        }
        hasShownFindings = true;
        profiling.showFindingsSoFar();
        company.offerFindings();
    }

    @Override
    public void close() {
        profiling.close();
    }
}
