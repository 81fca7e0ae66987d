package causal.experiments.hosts;

import causal.core.Location;
import causal.core.LocationInfo;
import causal.core.Tally;
import causal.core.format.RunSink;
import causal.experiments.cli.RunSettings;
import causal.experiments.launch.Ranks;
import causal.experiments.launch.Starter;
import causal.experiments.measuring.Apparatus;
import causal.experiments.measuring.Members;
import causal.experiments.measuring.Subject;
import causal.experiments.protocol.JobTable;
import causal.experiments.recording.Recorder;
import causal.experiments.system.Clock;
import java.util.List;
import java.util.Optional;

/** What a run needs to know when the program is a parallel job: which ranks are here, and which driver leads. */
public final class Job {
    /** Ranks come out of MPI's initialisation within this time of each other. */
    private static final long GATHERING_NANOS = 5_000_000_000L;

    private static final long RANKS_NANOS = 2_000_000_000;
    private static final long SIBLING_CHECK_NANOS = 50_000_000;

    private static final String OUT_OF_REACH = "no experiments can run: some of the job's ranks are on other hosts or"
            + " without the profiler, so its messages cannot be followed.\n  Start it as rocprof-sys-causal -l PROGRAM --"
            + " LAUNCHER ...; or, if every rank is started through rocprof-sys-causal, set " + Ranks.EVERY_RANK + "=1.";

    private final RunSettings settings;
    private final Starter starter;
    private final Apparatus apparatus;
    private final Recorder recorder;
    private final JobTable table;
    private final Optional<List<String>> delegated;
    private final OtherHosts others;
    private final FollowingHost follower;
    private long completeNanos = System.nanoTime();
    private long nextRanksNanos = completeNanos;
    private long nextSiblingCheckNanos = completeNanos;
    private boolean hasSiblings = true;

    public Job(RunSettings settings, Starter starter, Apparatus apparatus, Subject subject, Recorder recorder) {
        this.settings = settings;
        this.starter = starter;
        this.apparatus = apparatus;
        this.recorder = recorder;
        table = new JobTable(apparatus.shared());
        delegated = Ranks.withInnerStarter(settings, starter.environment());
        var remote = new RemoteTime(subject);
        others = new OtherHosts(table, new Reports(remote), remote, settings.speedups());
        follower = new FollowingHost(
                Clock.REAL,
                subject,
                apparatus.collector().locations(),
                apparatus.collector().ranks(),
                table);
    }

    /** What the other hosts have found counts as this one's. */
    private final class Reports implements RunSink {
        private final RemoteTime remote;

        Reports(RemoteTime remote) {
            this.remote = remote;
        }

        @Override
        public void describe(LocationInfo info) {
            recorder.describe(info);
        }

        @Override
        public void tally(Tally tally) {
            tally.samples().forEach(apparatus.collector()::addRemote);
            tally.samples().forEach(remote::add);
            tally.ranks().forEach(apparatus.collector().ranks()::add);
        }

        @Override
        public void ranks(Location location, List<Integer> ranks) {
            ranks.forEach(rank -> apparatus.collector().ranks().add(location, rank));
        }
    }

    public List<String> command() {
        return delegated.orElse(settings.command());
    }

    public Members members() {
        return others;
    }

    /** Whether the job's profile is another host's driver's to write. */
    public boolean isRecordedElsewhere() {
        return (delegated.isPresent() && !table.hasLocalStarter()) || follows();
    }

    /** If another host leads, does its bidding for a moment and returns true. */
    public boolean followLeader() {
        if (!follows()) return false;
        recorder.mute();
        follower.step();
        return true;
    }

    private boolean follows() {
        return table.hosts() > 1 && table.host() != 0;
    }

    public int hosts() {
        return table.hosts();
    }

    /** A batch job may be killed at any time, so neither of these can wait for its end. */
    public void recordRanks(long now) {
        if (table.hosts() > 1 || !table.hasRanksElsewhere()) completeNanos = now;
        if (now - completeNanos > GATHERING_NANOS) recorder.note(OUT_OF_REACH);
        if (now < nextRanksNanos) return;
        nextRanksNanos = now + RANKS_NANOS;
        apparatus.collector().ranks().takeChanges().forEach((location, ranks) -> {
            List<Integer> rising = ranks.stream().boxed().toList();
            recorder.write(journal -> journal.ranks(location, rising));
        });
    }

    /** After a rank has failed or has left MPI unfinished, its launcher must hear at once, to end the others. */
    public boolean awaitsSiblings(Starter.Outcome outcome) {
        if (starter.standing() == Starter.Standing.ALONE || outcome.status() != 0 || outcome.toldToEnd()) return false;
        if (table.ranksHere() > 0 && !table.hasEnded()) return false;
        long now = System.nanoTime();
        if (hasSiblings && now >= nextSiblingCheckNanos) {
            nextSiblingCheckNanos = now + SIBLING_CHECK_NANOS;
            Optional<ProcessHandle> launcher = parentOf(starter.pid());
            hasSiblings = launcher.isPresent()
                    && apparatus.processes().living().keySet().stream()
                            .anyMatch(pid -> parentOf(pid).equals(launcher));
        }
        return hasSiblings;
    }

    /** Returns whether it has said why there are no experiments. */
    public boolean conclude(int experiments) {
        nextRanksNanos = System.nanoTime();
        recordRanks(nextRanksNanos);
        Optional<String> obstacle = Optional.empty();
        if (table.hosts() > 1 && settings.endToEnd()) {
            obstacle = Optional.of("an end-to-end experiment cannot follow a job across hosts.\n"
                    + "  Drop --end-to-end: a collective or a point of your own then marks progress.");
        } else if (table.hosts() > 1) {
            obstacle = others.obstacle();
            if (experiments > 0) recorder.note(others.describe());
        } else if (table.hasRanksElsewhere()) {
            recorder.note(OUT_OF_REACH);
            return true;
        }
        String outcome = experiments == 0 ? "no experiments ran: " : "part of the run had no experiments: ";
        obstacle.ifPresent(cause -> recorder.note(outcome + cause));
        return obstacle.isPresent();
    }

    private static Optional<ProcessHandle> parentOf(long pid) {
        return ProcessHandle.of(pid).flatMap(ProcessHandle::parent);
    }
}
