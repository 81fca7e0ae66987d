package causal.experiments.hosts;

import causal.core.Experiment;
import causal.core.Instrument;
import causal.core.format.RecordStream;
import causal.core.format.RunSink;
import causal.experiments.measuring.Members;
import causal.experiments.protocol.Mailbox;
import causal.experiments.scheduling.Trial;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A job's other hosts, as rank 0's driver leads them. Every host's virtual clock rises at one agreed rate, which no
 * speedup exceeds. So no message of the program's needs to carry a delay, and only the plan travels.
 */
public final class OtherHosts implements Members {
    private static final int USUAL_DILATION_PERCENT = 50;

    /** The job then runs four times slower. */
    private static final int LARGEST_DILATION_PERCENT = 75;

    /** With more of its time in messages, a job with a faster network is too different a job. */
    private static final double MOST_MESSAGE_SHARE = 0.5;

    private static final int PAIRS_BETWEEN_CHECKS = 6;
    private static final long SHORTEST_PATIENCE_NANOS = 2_000_000_000;
    private static final long RETRY_NANOS = 2_000_000_000;

    private final Mailbox mailbox;
    private final RecordStream reports;
    private final RemoteTime remote;
    private final int dilationPercent;
    private final Map<Integer, RecordStream> streams = new HashMap<>();
    private final Map<Integer, Long> followedSerials = new HashMap<>();
    private final Map<String, MessageTime> messageTimes = new HashMap<>();
    private MessageTime messages = new MessageTime("");
    private @Nullable Trial wanted;
    private @Nullable Experiment plain;
    private boolean isChecking;
    private Optional<byte[]> unposted = Optional.empty();
    private long serial;
    private long giveUpNanos;
    private long readyNanos = Long.MIN_VALUE;
    private boolean isResting = true;
    private @Nullable String obstacle;

    /** Their locations, samples and ranks go to {@code reports}, which tells {@code remote} of the samples. */
    public OtherHosts(Mailbox mailbox, RunSink reports, RemoteTime remote, List<Integer> speedups) {
        this.mailbox = mailbox;
        this.reports = new RecordStream(reports);
        this.remote = remote;
        dilationPercent = speedups.isEmpty()
                ? USUAL_DILATION_PERCENT
                : Math.min(LARGEST_DILATION_PERCENT, Collections.max(speedups));
    }

    @Override
    public boolean areAbsent() {
        return mailbox.hosts() == 1 && !mailbox.hasRanksElsewhere();
    }

    /** Ranks that no pause reaches would make every line look as if the others waited for it. */
    @Override
    public boolean areReady(long now) {
        return areAbsent() || (mailbox.hosts() > 1 && now >= readyNanos && !mailbox.hasEnded());
    }

    @Override
    public boolean haveLeft() {
        return mailbox.hosts() > 1 && mailbox.hasEnded();
    }

    /** A check of the messages' time is a baseline without dilation, and then one with it. */
    @Override
    public Optional<Trial> nextFor(Trial trial, long now) {
        if (mailbox.hosts() == 1) return Optional.of(trial);
        messages = messageTimes.computeIfAbsent(trial.alignOn(), MessageTime::new);
        if (!trial.equals(wanted) || isResting) {
            // Only between pairs, so that the windows which are compared get the same correction.
            boolean isDue =
                    (wanted == null || trial.pair() != wanted.pair()) && trial.pair() % PAIRS_BETWEEN_CHECKS == 0;
            isChecking = isDue || (isResting && isMostlyMessages());
            wanted = trial;
            plain = null;
        }
        isChecking |= !messages.isKnown();
        if (isChecking) return Optional.of(trial.with(Instrument.NONE.dilated(plain == null ? 0 : dilationPercent)));
        if (!isMostlyMessages())
            return Optional.of(trial.with(trial.instrument().dilated(dilationPercent)));
        holdBack(
                now,
                "the job spends over half of its time on messages between hosts, which no pause can"
                        + " slow, so they cannot be followed.\n  Give each rank more work, or profile it on one host.");
        return Optional.empty();
    }

    @Override
    public Optional<Experiment> take(Experiment window) {
        if (wanted == null) return Optional.of(window);
        if (!isChecking) {
            RemoteTime.Share share = remote.perVisit(wanted);
            long visits = messages.visits(window);
            return Optional.of(window.with(
                    window.throughputs(),
                    new Experiment.Remote(
                            messages.missingNanosIn(window),
                            Math.round(visits * share.samples()),
                            Math.round(visits * share.nanos()))));
        }
        if (plain != null) isChecking = !messages.add(plain, window, dilationPercent);
        plain = plain == null ? window : null;
        return Optional.empty();
    }

    @Override
    public void order(Trial trial, long now) {
        long patienceNanos = Math.max(SHORTEST_PATIENCE_NANOS, 4 * trial.patienceNanos());
        unposted = new HostMessages.Order(
                        ++serial, trial, 2 * patienceNanos + trial.leadInNanos() + trial.lengthNanos())
                .encode();
        giveUpNanos = now + patienceNanos;
        isResting = false;
    }

    @Override
    public Agreement agreement(long now) {
        if (unposted.isPresent() && mailbox.canPost()) {
            mailbox.post(unposted.get());
            unposted = Optional.empty();
        }
        listen();
        if (Collections.frequency(followedSerials.values(), serial) == mailbox.hosts() - 1) return Agreement.REACHED;
        if (mailbox.hasEnded()) return Agreement.FAILED;
        if (now <= giveUpNanos) return Agreement.AWAITED;
        holdBack(
                now,
                "the hosts could not agree on a plan, which travels only while the lowest rank of each is in"
                        + " MPI calls.\n  Profile the job on one host.");
        return Agreement.FAILED;
    }

    @Override
    public void rest() {
        if (isResting || !mailbox.canPost()) return;
        new HostMessages.Order(++serial, null, 0).encode().ifPresent(mailbox::post);
        isResting = true;
    }

    @Override
    public void listen() {
        for (var message = mailbox.collect(); message.isPresent(); message = mailbox.collect()) {
            ByteBuffer report = ByteBuffer.wrap(message.get());
            int host = report.remaining() < HostMessages.REPORT_HEAD_BYTES ? 0 : report.getInt();
            if (host < 1 || host >= mailbox.hosts()) continue;
            followedSerials.put(host, report.getLong());
            streams.computeIfAbsent(host, first -> reports.another()).accept(report);
        }
    }

    /** Why experiments were held back, with a remedy on a second line. */
    public Optional<String> obstacle() {
        return Optional.ofNullable(obstacle);
    }

    String describe() {
        return "the job ran on %d hosts, so its intervals are wider than on one, and speedups above %d %% were not tried."
                .formatted(mailbox.hosts(), dilationPercent);
    }

    private boolean isMostlyMessages() {
        return dilationPercent > 0
                && messages.isKnown()
                && messages.missingShare() > MOST_MESSAGE_SHARE * dilationPercent / 100;
    }

    private void holdBack(long now, String cause) {
        obstacle = cause;
        readyNanos = now + RETRY_NANOS;
    }
}
