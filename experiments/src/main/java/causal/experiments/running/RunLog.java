package causal.experiments.running;

import causal.core.Experiment;
import causal.core.Joined;
import causal.core.Location;
import causal.core.LocationInfo;
import causal.core.Profile;
import causal.core.RunInfo;
import causal.core.Tally;
import causal.core.Throughput;
import causal.core.UserError;
import causal.core.format.Profiles;
import causal.experiments.cli.RunSettings;
import causal.experiments.code.elf.ScopeRules;
import causal.experiments.hosts.Job;
import causal.experiments.launch.Console;
import causal.experiments.measuring.Apparatus;
import causal.experiments.measuring.Logbook;
import causal.experiments.protocol.JavaTable;
import causal.experiments.protocol.ModuleTable;
import causal.experiments.recording.Binaries;
import causal.experiments.recording.Commands;
import causal.experiments.recording.History;
import causal.experiments.recording.Recorder;
import causal.experiments.sampling.PerfSamplers;
import causal.experiments.scheduling.Scheduler;
import causal.experiments.scheduling.Trial;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A run's logbook: its record in the journal, and what the console shows meanwhile. */
final class RunLog implements Logbook {
    /** The kernel's tick at its commonest setting. */
    private static final long TIMER_PERIOD_NANOS = 4_000_000;

    private static final long STATUS_NANOS = 500_000_000;

    final String id = Long.toHexString(
            new SplittableRandom().nextLong() ^ ProcessHandle.current().pid());

    private final long startEpochNanos = TimeUnit.MILLISECONDS.toNanos(System.currentTimeMillis());
    private final RunSettings settings;
    private final Apparatus apparatus;
    private final Job job;
    private final Recorder recorder;
    private final Console console;
    private final Binaries binaries;
    private final Map<Location, Set<Location>> contexts = new HashMap<>();
    private final Commands.Command command;
    /** Null unless others can join the command. */
    private final @Nullable Commands joined;

    /** Read before the program starts, so that no time of its run goes to it. */
    private final Profile recent;

    private @Nullable RunInfo info;
    private @Nullable Profile earlier;
    private int announced;
    private long statusVisits;
    private long statusNanos;

    RunLog(
            RunSettings settings,
            Map<String, String> environment,
            Apparatus apparatus,
            Job job,
            Recorder recorder,
            Console console) {
        this.settings = settings;
        this.apparatus = apparatus;
        this.job = job;
        this.recorder = recorder;
        this.console = console;
        binaries =
                new Binaries(new ModuleTable(apparatus.shared()), apparatus.modules(), apparatus.collector(), recorder);
        recent = settings.enabled() && !settings.reset()
                ? Profiles.recent(settings.output().journal())
                : Profile.EMPTY;
        command = Commands.Command.of(settings, environment);
        joined = settings.join().isEmpty() || !settings.enabled()
                ? null
                : new Commands(environment, apparatus.modules(), new JavaTable(apparatus.shared()));
        admit(command);
    }

    void admit(Commands.Command other) {
        if (joined != null) joined.add(other);
    }

    /** The program has started by now. */
    @Override
    public RunInfo run() {
        if (info == null) info = describe();
        if (recorder.hasBegun()) return info;
        try {
            if (settings.reset()) settings.output().reset();
        } catch (UserError e) {
            // It must not end the profiling of a program that is running.
            console.error(String.valueOf(e.getMessage()));
        }
        recorder.begin(info);
        return info;
    }

    private RunInfo describe() {
        boolean usesPerf = apparatus.perf() != null;
        var own = new RunInfo(
                id,
                startEpochNanos,
                command.shown(),
                joined == null
                        ? apparatus
                                .modules()
                                .build(apparatus.processes().living().keySet())
                        : "",
                canonical(settings.scope()),
                settings.mode(),
                usesPerf ? "perf" : "timer",
                usesPerf ? PerfSamplers.PERIOD_NANOS : TIMER_PERIOD_NANOS,
                Runtime.getRuntime().availableProcessors(),
                settings.endToEnd(),
                job.hosts(),
                command.fingerprint(),
                Set.of());
        return joined == null ? own : own.with(joined.identity());
    }

    private void recordWhoHasJoined() {
        if (joined == null || info == null) return;
        Joined all = joined.identity();
        if (info.with(all).equals(info)) return;
        info = info.with(all);
        earlier = null;
        recorder.write(journal -> journal.joined(all));
    }

    @Override
    public Profile earlierRuns() {
        if (earlier == null) earlier = History.continuedBy(run().withBinaries(binaries.all()), recent);
        return earlier;
    }

    @Override
    public boolean isResting(long ageNanos) {
        return recorder.isResting(ageNanos);
    }

    @Override
    public void announce(Trial trial) {
        if (!trial.members().isEmpty() && !trial.members().equals(contexts.put(trial.location(), trial.members()))) {
            recorder.write(journal -> journal.describe(LocationInfo.ofContext(trial.location(), trial.members())));
        }
        // Scripts written for AMD's tool look for these words.
        if (++announced > 1 && !console.wantsDetail()) return;
        String what = console.wantsDetail()
                ? ": %s by %d %%"
                        .formatted(trial.location().name(), trial.instrument().changePercent())
                : "";
        console.note("Starting causal experiment #" + announced + what);
    }

    @Override
    public void add(Experiment experiment) {
        recorder.add(experiment);
    }

    @Override
    public void add(Tally tally) {
        recorder.add(tally);
        if (binaries.recordNew()) earlier = null;
        recordWhoHasJoined();
        job.recordRanks(System.nanoTime());
        statusNanos += tally.wallNanos();
        for (Throughput visits : tally.visits()) statusVisits += visits.visits();
    }

    /** Only while the program makes progress: one that does not may be showing a prompt. */
    @Override
    public void showProgress(int experiments, Optional<Scheduler.Leader> leader) {
        if (statusNanos < STATUS_NANOS) return;
        if (statusVisits > 0 && console.wantsStatus()) {
            console.status("%d experiments, %,.0f visits/s, leader: %s"
                    .formatted(
                            experiments,
                            statusVisits * 1e9 / statusNanos,
                            leader.map(RunLog::brief).orElse("none yet")));
        }
        statusNanos = 0;
        statusVisits = 0;
    }

    private static String brief(Scheduler.Leader leader) {
        String name = leader.location().name();
        boolean isLine = leader.location().kind() == Location.Kind.LINE;
        return "%s (%+.0f %%)".formatted(isLine ? name.substring(name.lastIndexOf('/') + 1) : name, leader.gain());
    }

    static String canonical(ScopeRules rules) {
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
}
