package causal.experiments.hosts;

import causal.core.Instrument;
import causal.core.Location;
import causal.core.Tally;
import causal.core.format.RunSink;
import causal.core.format.Tallies;
import causal.experiments.measuring.Members;
import causal.experiments.protocol.Mailbox;
import causal.experiments.sampling.RankSets;
import causal.experiments.scheduling.Trial;
import causal.experiments.system.Clock;
import causal.shim.Layout;
import java.lang.management.ManagementFactory;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;

/** The real leader and followers of a job of any size, on one thread and a clock that never sleeps. */
final class SimulatedJob implements Clock, RunSink {
    private static final long STEP_NANOS = 2_000_000;
    private static final long WINDOW_NANOS = 100_000_000;

    final Tallies received = new Tallies();
    final RankSets ranks = new RankSets();
    long bytes;
    long leaderNanos;
    int agreed;
    int failed;

    private final int hosts;
    private final List<Post> posts = new ArrayList<>();
    private final List<FollowingHost> followers = new ArrayList<>();
    private final RemoteTime remote;
    private final OtherHosts leader;
    private long now;
    private int roomInInbox;

    private final class Post implements Mailbox {
        private final Queue<byte[]> inbox = new ArrayDeque<>();
        private final int host = posts.size();

        @Override
        public int hosts() {
            return hosts;
        }

        @Override
        public int host() {
            return host;
        }

        @Override
        public boolean hasRanksElsewhere() {
            return true;
        }

        @Override
        public boolean hasEnded() {
            return false;
        }

        @Override
        public boolean canPost() {
            return true;
        }

        @Override
        public void post(byte[] message) {
            for (Post receiver : host == 0 ? posts.subList(1, hosts) : posts.subList(0, 1)) {
                receiver.inbox.add(message);
                bytes += message.length;
            }
        }

        @Override
        public Optional<byte[]> collect() {
            return host == 0 && roomInInbox-- <= 0 ? Optional.empty() : Optional.ofNullable(inbox.poll());
        }
    }

    SimulatedJob(int hosts) {
        this.hosts = hosts;
        while (posts.size() < hosts) posts.add(new Post());
        remote = new RemoteTime(new SimulatedHost(0, this::nanos));
        leader = new OtherHosts(posts.get(0), this, remote, List.of());
        for (int host = 1; host < hosts; host++) {
            var subject = new SimulatedHost(host, this::nanos);
            followers.add(new FollowingHost(this, subject, SimulatedHost.LINES, subject.ranks, posts.get(host)));
        }
    }

    void run(int seconds) {
        while (now < seconds * 1_000_000_000L) {
            Location line =
                    SimulatedHost.LINES.get(agreed % SimulatedHost.LINES.size()).location();
            Trial trial = Trial.untimed(line, Instrument.changing(25).dilated(50));
            leader.order(trial, now);
            var agreement = new Members.Agreement[1];
            do step(() -> agreement[0] = leader.agreement(now));
            while (agreement[0] == Members.Agreement.AWAITED);
            if (agreement[0] == Members.Agreement.REACHED) agreed++;
            else failed++;
            for (long end = now + WINDOW_NANOS; now < end; ) step(leader::listen);
            step(() -> remote.perVisit(trial));
        }
    }

    /** What is left is what the leading driver would hold. */
    void dismissFollowers() {
        followers.clear();
    }

    private void step(Runnable leading) {
        now += STEP_NANOS;
        followers.forEach(FollowingHost::step);
        roomInInbox = Layout.INBOX_MESSAGES;
        long before = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
        leading.run();
        leaderNanos += ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - before;
    }

    @Override
    public void tally(Tally tally) {
        received.add(tally);
        tally.samples().forEach(remote::add);
    }

    @Override
    public void ranks(Location location, List<Integer> rising) {
        rising.forEach(rank -> ranks.add(location, rank));
    }

    @Override
    public long nanos() {
        return now;
    }

    @Override
    public void nap(long nanos) {}
}
