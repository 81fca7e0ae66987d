package causal.experiments.running;

import causal.core.Arguments;
import causal.core.Profile;
import causal.core.RunInfo;
import causal.core.UserError;
import causal.core.format.Profiles;
import causal.experiments.debuginfo.NativeModule;
import causal.experiments.debuginfo.Scope;
import causal.experiments.debuginfo.ScopeRules;
import causal.experiments.launching.Console;
import causal.experiments.launching.Executable;
import causal.experiments.launching.Preload;
import causal.experiments.launching.Ranks;
import causal.experiments.launching.Starter;
import causal.experiments.region.Region;
import causal.experiments.sampling.PerfSamplers;
import causal.experiments.settings.Backend;
import causal.experiments.settings.RunSettings;
import causal.experiments.system.Libc;
import causal.experiments.system.ProcessStatus;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One execution of the program under the profiler. */
public final class ProfiledRun implements AutoCloseable {
    /** The kernel's tick at its commonest setting. */
    private static final long TIMER_PERIOD_NANOS = 4_000_000;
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
    private final String id = Long.toHexString(
            new SplittableRandom().nextLong() ^ ProcessHandle.current().pid());
    private final long startEpochNanos = TimeUnit.MILLISECONDS.toNanos(System.currentTimeMillis());
    private final Executable executable;
    private final Recorder recorder;
    private final Observer observer;
    private final Job job;
    private final Campaign campaign;
    private final Diagnosis diagnosis;
    private final Binaries binaries;
    private final String fingerprint;
    /** Read before the program starts, so that no time of its run goes to it. */
    private Profile recent = Profile.EMPTY;

    private @Nullable RunInfo info;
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
            if (!settings.reset()) recent = Profiles.recent(settings.output().journal());
        }
        fingerprint = settings.enabled()
                ? Arguments.fingerprint(settings.command(), () -> ArgumentsKey.of(starter.environment()))
                : "";
        var random = new SplittableRandom();
        Region region = Region.create(random.nextLong());
        observer = new Observer(region, scope, settings, usesPerf ? new PerfSamplers(region, random) : null, recorder);
        job = new Job(settings, starter, observer, recorder);
        binaries = new Binaries(observer, recorder);
        campaign =
                new Campaign(settings, observer, job, recorder, binaries, console, this::isStopped, this::beginRecord);
        diagnosis = new Diagnosis(settings, observer, recorder, executable);
    }

    /** Returns when the process that was launched has ended. */
    public Result perform() {
        var preload = new Preload(starter.environment(), settings);
        if (settings.enabled() && !executable.objectsToPreload()) preload.addShim(observer.region.address());
        job.open(preload);
        List<String> changes = preload.changes();
        // Made first, since the JVM takes milliseconds to link a lambda.
        BiConsumer<Starter.Outcome, Throwable> atEnd = (outcome, failure) -> campaign.markEnd();
        campaign.open();
        CompletableFuture<Starter.Outcome> program =
                starter.run(job.command(), changes).whenComplete(atEnd);
        while (settings.enabled() && !program.isDone()) {
            campaign.step(program::isDone);
            if (job.isRecordedElsewhere()) continue;
            diagnosis.warnEarly();
            if (!recorder.hasBegun() && System.nanoTime() - observer.startNanos() > PATIENCE_NANOS) beginRecord();
        }
        Starter.Outcome outcome = program.join();
        while (settings.enabled() && job.awaitsSiblings(outcome)) {
            campaign.step(() -> !job.awaitsSiblings(outcome));
            campaign.markEnd();
        }
        boolean killed = outcome.killed();
        campaign.close(!outcome.toldToEnd() && !killed);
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
        return new Result(status, outcome.toldToEnd() || killed || badScope, campaign.isSettled());
    }

    /** If the program has left processes running, lets the launcher return and profiles them until they end. */
    public void followDaemons(int status) {
        if (daemonsEnded || job.isRecordedElsewhere() || !settings.enabled() || settings.endToEnd()) return;
        summaries.publish();
        console.note("the program has left processes running. They are profiled until they end, or until process "
                + ProcessHandle.current().pid() + " is ended.");
        console.close();
        starter.leave(status);
        while (!daemonsHaveEnded()) campaign.step(this::daemonsHaveEnded);
        campaign.close(false);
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

    /** The program has started by now. Returns the earlier runs that this one continues. */
    private Profile beginRecord() {
        if (info == null) info = describeRun();
        if (!recorder.hasBegun()) {
            if (settings.reset()) reset();
            recorder.begin(info);
        }
        return History.continuedBy(info.withBinaries(binaries.all()), recent);
    }

    private RunInfo describeRun() {
        List<String> command = settings.command();
        return new RunInfo(
                id,
                startEpochNanos,
                settings.recordsCommand() ? command : Arguments.hiddenIn(command),
                observer.modules.build(observer.processes.living().keySet()),
                canonical(settings.scope()),
                settings.mode(),
                observer.perf != null ? "perf" : "timer",
                observer.perf != null ? PerfSamplers.PERIOD_NANOS : TIMER_PERIOD_NANOS,
                Runtime.getRuntime().availableProcessors(),
                settings.endToEnd(),
                job.hosts(),
                fingerprint,
                Set.of());
    }

    /** A failure must not end the profiling of a program that is running. */
    private void reset() {
        try {
            settings.output().reset();
        } catch (UserError e) {
            console.error(String.valueOf(e.getMessage()));
        }
    }

    /** Returns whether the scope flags matched no code. */
    private boolean conclude() {
        if (job.isRecordedElsewhere()) {
            if (starter.standing() == Starter.Standing.ALONE) summaries.add(settings, id, true, false);
            return false;
        }
        if (!recorder.hasBegun()) beginRecord();
        boolean isExplained = job.conclude(campaign.experiments());
        boolean badScope = diagnosis.conclude(
                isExplained ? 1 : campaign.experiments(),
                daemonsEnded,
                !canonical(settings.scope()).isEmpty());
        recorder.flush();
        summaries.add(settings, id, observer.collector.samples() > 0, daemonsEnded);
        return badScope;
    }

    private boolean isStopped() {
        if (!starter.isGone() && ProcessStatus.isStopped(starter.pid())) return true;
        return observer.pids().stream().limit(1).anyMatch(ProcessStatus::isStopped);
    }

    private boolean stragglersEnd() {
        for (long end = System.nanoTime() + STRAGGLER_NANOS; ; LockSupport.parkNanos(STRAGGLER_NANOS / 20)) {
            long now = System.nanoTime();
            boolean spawning = observer.processes.mayBeSpawning(now);
            if (observer.processes.living().isEmpty()) {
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
            daemonsEnded = !observer.processes.mayBeSpawning(now)
                    && observer.processes.living().isEmpty();
        }
        return daemonsEnded;
    }

    private static String canonical(ScopeRules rules) {
        List<String> flags = List.of("-B", "-BE", "-S", "-SE", "-F", "-FE");
        List<List<String>> values = List.of(
                rules.binaryScope(),
                rules.binaryExclude(),
                rules.sourceScope(),
                rules.sourceExclude(),
                rules.functionScope(),
                rules.functionExclude());
        var text = new StringBuilder();
        for (int i = 0; i < flags.size(); i++) {
            if (values.get(i).isEmpty()) continue;
            text.append(' ')
                    .append(flags.get(i))
                    .append(' ')
                    .append(values.get(i).stream().sorted().collect(Collectors.joining(";")));
        }
        return text.toString().strip();
    }

    @Override
    public void close() {
        campaign.abandon();
        observer.close();
        recorder.closeInto(summaries.backlog);
        // A rank's launcher has no later run to wait for, and may leave the summaries to another.
        if (starter.standing() != Starter.Standing.ALONE) summaries.backlog.finish();
    }
}
