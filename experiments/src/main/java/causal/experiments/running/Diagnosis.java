package causal.experiments.running;

import causal.analysis.verdicts.Analysis;
import causal.experiments.cli.RunSettings;
import causal.experiments.code.FrameSource;
import causal.experiments.launch.Executable;
import causal.experiments.launch.Unreached;
import causal.experiments.measuring.Apparatus;
import causal.experiments.measuring.Observer;
import causal.experiments.recording.Recorder;
import causal.experiments.sampling.PerfSamplers;
import causal.shim.Layout;
import java.util.List;
import java.util.Optional;

/** Says why a run gave no experiments, and which of the profiler's limits it met. */
final class Diagnosis {
    /** So many samples, none of them in scope, are no accident. */
    private static final int TELLING_SAMPLES = 200;

    private static final int TELLING_MISSES = 3;

    private static final String MARK_PROGRESS =
            "Put ROCPROFSYS_CAUSAL_PROGRESS where one unit of work ends, name that place with --progress,"
                    + " or pass --end-to-end.";

    private final RunSettings settings;
    private final Apparatus apparatus;
    private final Observer observer;
    private final Recorder recorder;
    private final Executable executable;
    private final Unreached unreached = new Unreached();
    private boolean hasWarned;

    Diagnosis(RunSettings settings, Apparatus apparatus, Observer observer, Recorder recorder, Executable executable) {
        this.settings = settings;
        this.apparatus = apparatus;
        this.observer = observer;
        this.recorder = recorder;
        this.executable = executable;
        if (settings.enabled() && !settings.endToEnd()) unreached.start();
    }

    /** Spares the user the wait for the end of a long run that will give nothing. */
    void warnEarly() {
        if (observer.hasPoints()) unreached.stop();
        if (hasWarned || observer.visits() == 0 || apparatus.collector().samples() < TELLING_SAMPLES) return;
        hasWarned = true;
        if (apparatus.collector().samplesInScope() == 0)
            apparatus.modules().explainEmptyScope().ifPresent(recorder::note);
    }

    /** Returns whether the scope flags matched no code at all, which is the user's mistake and not the program's. */
    boolean conclude(int experiments, boolean isFinal, boolean hasScopeFlags) {
        unreached.stop();
        boolean givesRunTime = givesRunTime();
        if (observer.visits() > 0 || settings.endToEnd() || givesRunTime)
            apparatus.modules().notes().forEach(recorder::note);
        noteLimits();
        apparatus.modules().runtimeNotes().forEach(recorder::note);
        if (isFinal && !apparatus.modules().isEmpty()) apparatus.places().conclude();
        if (givesRunTime && isFinal) {
            unreached.explain().ifPresent(recorder::note);
            recorder.note(settings.programName() + " reached no progress point, so the gains are in its run time.\n  "
                    + progressAdvice());
        }
        if (experiments > 0 || !isFinal || givesRunTime) return false;
        Optional<String> emptyScope = hasScopeFlags && apparatus.collector().samplesInScope() == 0
                ? apparatus.modules().explainEmptyScope()
                : Optional.empty();
        recorder.note("no experiments ran: " + emptyScope.orElseGet(this::otherCause));
        return emptyScope.isPresent();
    }

    /** Whether the gains are in the run time, for want of a progress point. */
    boolean givesRunTime() {
        return !settings.endToEnd()
                && !observer.hasVisits()
                && apparatus.collector().samplesInScope() >= Analysis.FEWEST_FOR_RUN_TIME;
    }

    private String otherCause() {
        String program = settings.programName();
        String seconds = "%.1f s".formatted((System.nanoTime() - observer.startNanos()) / 1e9);
        if (apparatus.modules().isEmpty()) {
            return executable
                    .explain(program)
                    .or(unreached::explain)
                    .orElse(
                            "the profiler's library was not loaded into " + program + ".\n  It must be"
                                    + " a dynamically linked glibc program that keeps LD_PRELOAD, runs as you, and has no IPC namespace of its own.");
        }
        if (!settings.endToEnd() && !observer.hasPoints()) {
            return unreached
                    .explain()
                    .map(cause -> cause + "\n  The other processes reached no progress point in " + seconds + ".")
                    .orElseGet(() -> program + " has no progress point, or reached none in " + seconds + ".\n  "
                            + progressAdvice());
        }
        if (observer.isWarmingUp()) {
            return "the run ended after " + seconds + ", before the JIT compiler had settled."
                    + "\n  Give the program more work, or choose the wait yourself with --wait SECONDS.";
        }
        if (!settings.endToEnd() && observer.visits() == 0) {
            return program + " reached no progress point in " + seconds + ".\n  " + progressAdvice();
        }
        if (apparatus.collector().samplesInScope() == 0 && apparatus.collector().samples() >= TELLING_SAMPLES / 10) {
            List<FrameSource> runtimes = apparatus.modules().sourcesInUse();
            if (!runtimes.isEmpty()) {
                return "nothing in scope was sampled.\n  Widen the scope flags: "
                        + runtimes.get(0).scopeAdvice();
            }
            return apparatus
                    .modules()
                    .explainEmptyScope()
                    .orElse(
                            "nothing in scope was sampled.\n  Widen the scope flags (-B adds a system library), or build "
                                    + program + " with -g and keep its symbols.");
        }
        if (settings.waitSeconds() > 0) {
            return "the run was too short: it ended after " + seconds + ", and --wait takes " + settings.waitSeconds()
                    + " s of that.\n  Wait less, or give the program more work.";
        }
        if (settings.endToEnd()) {
            return "the run was too short or was interrupted, after " + seconds
                    + ".\n  Let it run to its end, for half a second or more.";
        }
        return "the run was too short: " + observer.visits() + " visits in " + seconds
                + ".\n  Give the program more work," + " mark progress more often, or pass --end-to-end.";
    }

    private String progressAdvice() {
        List<String> functions = apparatus.collector().loops().repeatedCalls();
        if (functions.isEmpty()) return MARK_PROGRESS;
        var advice = new StringBuilder(MARK_PROGRESS + "\n  Its outermost busy loop calls these over and over:");
        for (String function : functions) {
            String word = function.matches("[\\w.:]+") ? function : "'" + function.replace("'", "'\\''") + "'";
            advice.append("\n    --progress ").append(word);
        }
        return advice.toString();
    }

    private void noteLimits() {
        PerfSamplers perf = apparatus.perf();
        limit(
                Layout.COUNTERS_UNSAMPLED_THREADS_AT,
                "some threads were not sampled, for want of timers or memory.",
                "Raise the limits on pending signals and on memory (ulimit -i, ulimit -v).");
        limit(
                Layout.COUNTERS_UNTRACKED_PROCESSES_AT,
                "some processes could not be followed: over " + Layout.MAX_PROCESSES
                        + " ran at once, or they have a pid namespace of their own.",
                "They were profiled, but only while the launched process ran.");
        limit(
                Layout.COUNTERS_DROPPED_MODULES_AT,
                "the program loaded over " + Layout.MAX_MODULES + " executables and libraries.",
                "The later ones are out of scope; profile a smaller part of it.");
        limit(
                Layout.COUNTERS_DROPPED_POINTS_AT,
                "the program made over " + Layout.MAX_POINTS + " progress points, and the later ones were ignored.",
                "Use fixed names, not one for each request.");
        limit(
                Layout.COUNTERS_SANDBOXED_PROCESSES_AT,
                "a process installed a seccomp filter that forbids calls of the profiler's, and ran on unprofiled.",
                "Turn its sandbox off while you profile, or allow the calls that docs/model.md lists.");
        if (apparatus.code().isFull()) {
            recorder.note(
                    "the table of sampled code is full, and code that ran later is out of scope.\n  Narrow the scope with -B or -S.");
        }
        if (perf == null && apparatus.collector().missedTicks() > TELLING_MISSES) {
            recorder.note(
                    "a thread runs in step with the kernel's tick, so the timers miss its lines.\n  Use perf events, or"
                            + " pace the program at a period that does not divide the tick.");
        }
        if (perf != null && perf.staysSilent()) {
            recorder.note(
                    "perf events opened but never fired, so timers took the samples.\n  Pass -b timer on this machine.");
        }
    }

    private void limit(int counterAt, String problem, String remedy) {
        if (apparatus.shared().counter(counterAt) != 0) recorder.note(problem + "\n  " + remedy);
    }
}
