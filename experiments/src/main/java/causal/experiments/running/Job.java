package causal.experiments.running;

import causal.core.Experiment;
import causal.experiments.launching.Preload;
import causal.experiments.launching.Ranks;
import causal.experiments.launching.Starter;
import causal.experiments.region.JobTable;
import causal.experiments.scheduling.Trial;
import causal.experiments.settings.Automatic;
import causal.experiments.settings.RunSettings;
import causal.shim.Layout;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** What a run needs to know when the program is a parallel job: which ranks are here, and which driver leads. */
final class Job {
    /** Ranks come out of MPI's initialisation within this time of each other. */
    private static final long GATHERING_NANOS = 5_000_000_000L;

    private static final long RANKS_NANOS = 2_000_000_000;
    private static final long SIBLING_CHECK_NANOS = 50_000_000;

    private static final String OUT_OF_REACH = "no experiments can run: some of the job's ranks are on other hosts or"
            + " without the profiler, so its messages cannot be followed.\n  Start it as rocprof-sys-causal -l PROGRAM --"
            + " LAUNCHER ...; or, if every rank is started through rocprof-sys-causal, set " + Ranks.EVERY_RANK + "=1.";

    private final RunSettings settings;
    private final Starter starter;
    private final Observer observer;
    private final Recorder recorder;
    private final JobTable table;
    private final Optional<List<String>> delegated;
    private @Nullable LeadingHost leader;
    private @Nullable FollowingHost follower;
    private long completeNanos = System.nanoTime();
    private long nextRanksNanos = completeNanos;
    private long nextSiblingCheckNanos = completeNanos;
    private boolean hasSiblings = true;

    Job(RunSettings settings, Starter starter, Observer observer, Recorder recorder) {
        this.settings = settings;
        this.starter = starter;
        this.observer = observer;
        this.recorder = recorder;
        table = new JobTable(observer.region);
        delegated = Ranks.withInnerStarter(settings, starter.environment());
    }

    /** Turns the automatic points on. An end-to-end run has its one point, and no other. */
    void open(Preload preload) {
        if (!settings.enabled() || settings.endToEnd()) return;
        long sources = 0;
        for (Automatic source : settings.automatic()) sources |= bitOf(source);
        observer.region.putLong(Layout.REGION_AUTOMATIC_AT, sources);
        boolean hasOwnTool = isSet("KOKKOS_TOOLS_LIBS") || isSet("KOKKOS_PROFILE_LIBRARY");
        // Kokkos is usually linked statically, so there is no telling which programs have it.
        if (settings.automatic().contains(Automatic.KOKKOS) && !hasOwnTool) {
            preload.append(
                    "KOKKOS_TOOLS_LIBS", Preload.withoutSeparators(Preload.installed("librocprof-sys-causal-shim.so")));
        }
    }

    List<String> command() {
        return delegated.orElse(settings.command());
    }

    /** Whether the job's profile is another host's driver's to write. */
    boolean isRecordedElsewhere() {
        return (delegated.isPresent() && !table.hasLocalStarter()) || (table.hosts() > 1 && table.host() != 0);
    }

    /** If another host leads, does its bidding for a moment and returns true. */
    boolean followLeader() {
        if (follower == null && table.hosts() > 1 && table.host() != 0) {
            recorder.mute();
            follower = new FollowingHost(observer, table);
        }
        if (follower != null) follower.step();
        return follower != null;
    }

    /** Ranks that no pause reaches would make every line look as if the others waited for it. */
    boolean allowsExperiments(long now) {
        LeadingHost leading = leader();
        return leading != null ? leading.isReady(now) : !table.hasRanksElsewhere();
    }

    int hosts() {
        return table.hosts();
    }

    boolean isOnOneHost() {
        return table.hosts() == 1 && !table.hasRanksElsewhere();
    }

    Optional<Experiment> perform(Trial trial, Experimenter experimenter, BooleanSupplier isOver) {
        LeadingHost leading = leader();
        return leading != null ? leading.perform(trial, experimenter, isOver) : experimenter.perform(trial);
    }

    /** Lets the other hosts run at full speed. */
    void rest() {
        if (leader != null) leader.rest();
    }

    void readLetters() {
        LeadingHost leading = leader();
        if (leading != null) leading.readLetters();
    }

    /** A batch job may be killed at any time, so neither of these can wait for its end. */
    void recordRanks(long now) {
        if (table.hosts() > 1 || !table.hasRanksElsewhere()) completeNanos = now;
        if (now - completeNanos > GATHERING_NANOS) recorder.note(OUT_OF_REACH);
        if (now < nextRanksNanos) return;
        nextRanksNanos = now + RANKS_NANOS;
        observer.collector.ranks().takeChanges().forEach((location, ranks) -> {
            List<Integer> rising = ranks.stream().boxed().toList();
            recorder.write(journal -> journal.ranks(location, rising));
        });
    }

    /** After a rank has failed or has left MPI unfinished, its launcher must hear at once, to end the others. */
    boolean awaitsSiblings(Starter.Outcome outcome) {
        if (starter.standing() == Starter.Standing.ALONE || outcome.status() != 0 || outcome.toldToEnd()) return false;
        if (table.ranksHere() > 0 && !table.hasEnded()) return false;
        long now = System.nanoTime();
        if (hasSiblings && now >= nextSiblingCheckNanos) {
            nextSiblingCheckNanos = now + SIBLING_CHECK_NANOS;
            Optional<ProcessHandle> launcher = parentOf(starter.pid());
            hasSiblings = launcher.isPresent()
                    && observer.processes.living().keySet().stream()
                            .anyMatch(pid -> parentOf(pid).equals(launcher));
        }
        return hasSiblings;
    }

    /** Returns whether it has said why there are no experiments. */
    boolean conclude(int experiments) {
        nextRanksNanos = System.nanoTime();
        recordRanks(nextRanksNanos);
        noteDevices();
        LeadingHost leading = leader();
        Optional<String> obstacle = Optional.empty();
        if (leading != null && settings.endToEnd()) {
            obstacle = Optional.of("an end-to-end experiment cannot follow a job across hosts.\n"
                    + "  Drop --end-to-end: a collective or a point of your own then marks progress.");
        } else if (leading != null) {
            obstacle = leading.obstacle();
            if (experiments > 0) recorder.note(leading.describe());
        } else if (table.hasRanksElsewhere()) {
            recorder.note(OUT_OF_REACH);
            return true;
        }
        String outcome = experiments == 0 ? "no experiments ran: " : "part of the run had no experiments: ";
        obstacle.ifPresent(cause -> recorder.note(outcome + cause));
        return obstacle.isPresent();
    }

    private void noteDevices() {
        observer.collector
                .unfollowedDeviceWait()
                .ifPresent(function -> recorder.note("the calls of " + function + " could not be wrapped, so the device"
                        + " was not slowed, and other lines' gains may be too high.\n  Link the GPU runtime as a shared"
                        + " library (nvcc -cudart shared)."));
        if (table.deviceFinishesFirst()) {
            recorder.note(
                    "the device had mostly finished before the program waited for it, and when it did is not"
                            + " known.\n  The gain of a line that overlaps the device holds only until the device is the slower.");
        }
    }

    private @Nullable LeadingHost leader() {
        if (leader == null && table.hosts() > 1 && table.host() == 0)
            leader = new LeadingHost(observer, recorder, table, settings.speedups());
        return leader;
    }

    private boolean isSet(String variable) {
        Map<String, String> given = settings.environment();
        return given.containsKey(variable) || starter.environment().containsKey(variable);
    }

    private static Optional<ProcessHandle> parentOf(long pid) {
        return ProcessHandle.of(pid).flatMap(ProcessHandle::parent);
    }

    private static int bitOf(Automatic source) {
        return switch (source) {
            case KOKKOS -> Layout.AUTOMATIC_KOKKOS;
            case OPENMP -> Layout.AUTOMATIC_OPENMP;
            case MPI -> Layout.AUTOMATIC_MPI;
            case ROCTX -> Layout.AUTOMATIC_ROCTX;
            case RCCL -> Layout.AUTOMATIC_RCCL;
        };
    }
}
