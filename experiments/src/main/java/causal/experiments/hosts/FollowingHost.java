package causal.experiments.hosts;

import causal.core.LocationInfo;
import causal.core.Tally;
import causal.core.format.JournalEncoder;
import causal.experiments.measuring.Subject;
import causal.experiments.protocol.Mailbox;
import causal.experiments.sampling.RankSets;
import causal.experiments.scheduling.Trial;
import causal.experiments.system.Clock;
import causal.shim.Layout;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;

/** The driver of a host without rank 0: it puts the leader's orders into force, and sends its samples there. */
final class FollowingHost {
    private static final long NAP_NANOS = 2_000_000;
    private static final long REPORT_NANOS = 40_000_000;

    /** Beyond so many hosts each reports more rarely, since one rank receives it all. */
    private static final int FEW_HOSTS = 8;

    /** While the messages are not being collected, samples past this many bytes are dropped. */
    private static final int LONGEST_BACKLOG = 1 << 20;

    private final Clock clock;
    private final Subject subject;
    private final List<LocationInfo> locations;
    private final RankSets ranks;
    private final Mailbox mailbox;
    private final JournalEncoder encoder = HostMessages.encoder();
    private byte[] backlog = new byte[0];
    private long serial;
    private long lapseNanos = Long.MAX_VALUE;
    private boolean owesReport;
    private long nextReportNanos = Long.MIN_VALUE;
    private int described;

    /** {@code locations} grows as the program runs. */
    FollowingHost(Clock clock, Subject subject, List<LocationInfo> locations, RankSets ranks, Mailbox mailbox) {
        this.clock = clock;
        this.subject = subject;
        this.locations = locations;
        this.ranks = ranks;
        this.mailbox = mailbox;
    }

    void step() {
        long now = clock.nanos();
        subject.beat(now);
        for (var message = mailbox.collect(); message.isPresent(); message = mailbox.collect())
            HostMessages.Order.decode(message.get()).ifPresent(this::follow);
        if (mailbox.hasEnded() || now > lapseNanos) follow(new HostMessages.Order(serial, null, 0));
        if (now >= nextReportNanos) {
            nextReportNanos = now + REPORT_NANOS * Math.max(1, mailbox.hosts() / FEW_HOSTS);
            byte[] more = HostMessages.spell(encoder, this::gather);
            backlog = ByteBuffer.allocate(backlog.length + more.length)
                    .put(backlog)
                    .put(more)
                    .array();
            owesReport = true;
        }
        if (owesReport && mailbox.canPost()) post();
        clock.nap(NAP_NANOS);
    }

    private void follow(HostMessages.Order order) {
        Trial trial = order.trial();
        if (trial == null) subject.stop();
        else subject.start(trial);
        owesReport |= order.serial() != serial;
        serial = order.serial();
        lapseNanos = trial == null ? Long.MAX_VALUE : clock.nanos() + order.longestNanos();
    }

    private void gather(JournalEncoder lines) throws IOException {
        Tally tally = subject.tally();
        while (described < locations.size()) lines.source(locations.get(described++));
        if (backlog.length < LONGEST_BACKLOG) lines.tally(tally);
        for (var changed : ranks.takeChanges().entrySet())
            lines.ranks(changed.getKey(), changed.getValue().stream().boxed().toList());
    }

    private void post() {
        int length = Math.min(backlog.length, Layout.MESSAGE_ROOM - HostMessages.REPORT_HEAD_BYTES);
        mailbox.post(ByteBuffer.allocate(HostMessages.REPORT_HEAD_BYTES + length)
                .putInt(mailbox.host())
                .putLong(serial)
                .put(backlog, 0, length)
                .array());
        backlog = Arrays.copyOfRange(backlog, length, backlog.length);
        owesReport = backlog.length > 0;
    }
}
