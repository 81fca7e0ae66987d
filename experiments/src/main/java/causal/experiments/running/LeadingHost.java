package causal.experiments.running;

import causal.core.Experiment;
import causal.core.Tally;
import causal.experiments.region.JobTable;
import causal.experiments.scheduling.Trial;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The driver of rank 0's host, in a job that has others. Every host's virtual clock rises at one agreed rate, which no
 * speedup exceeds. So no message of the program's needs to carry a delay, and only the plan travels.
 */
final class LeadingHost {
    private static final int USUAL_DILATION_PERCENT = 50;
    /** The job then runs four times slower. */
    private static final int LARGEST_DILATION_PERCENT = 75;
    /** With more of its time in messages, a job with a faster network is too different a job. */
    private static final double MOST_MESSAGE_SHARE = 0.5;

    private static final int PAIRS_BETWEEN_CHECKS = 6;
    private static final long NAP_NANOS = 1_000_000;
    private static final long SHORTEST_PATIENCE_NANOS = 2_000_000_000;
    private static final long RETRY_NANOS = 2_000_000_000;

    private final Observer observer;
    private final Recorder recorder;
    private final JobTable table;
    private final int dilationPercent;
    private final Map<Integer, Long> followedSerials = new HashMap<>();
    private final Map<String, MessageTime> messageTimes = new HashMap<>();
    private final RemoteTime remote;
    private long untalliedPauseNanos;
    private double missingShare;
    private long serial;
    private long pair = -1;
    private boolean isResting = true;
    private long readyNanos = System.nanoTime();
    private @Nullable String obstacle;

    LeadingHost(Observer observer, Recorder recorder, JobTable table, List<Integer> speedups) {
        this.observer = observer;
        this.recorder = recorder;
        this.table = table;
        remote = new RemoteTime(observer.points);
        recorder.retime(this::asOnOneHost);
        dilationPercent = speedups.isEmpty()
                ? USUAL_DILATION_PERCENT
                : Math.min(LARGEST_DILATION_PERCENT, Collections.max(speedups));
    }

    boolean isReady(long now) {
        return now >= readyNanos && !table.hasEnded();
    }

    /** Why experiments were held back, with a remedy on a second line. */
    Optional<String> obstacle() {
        return Optional.ofNullable(obstacle);
    }

    String describe() {
        return "the job ran on %d hosts, so its intervals are wider than on one, and speedups above %d %% were not tried."
                .formatted(table.hosts(), dilationPercent);
    }

    Optional<Experiment> perform(Trial trial, Experimenter experimenter, BooleanSupplier isOver) {
        if (!Letters.fits(trial.location())) return Optional.empty();
        MessageTime messages = messageTimes.computeIfAbsent(trial.alignOn(), MessageTime::new);
        // Only between pairs, so that the windows which are compared get the same correction.
        boolean isDue = trial.pair() != pair && trial.pair() % PAIRS_BETWEEN_CHECKS == 0;
        pair = trial.pair();
        for (; isDue || !messages.isKnown() || (isResting && isMostlyMessages(messages)); isDue = false) {
            Optional<Experiment> plain = measure(trial, 0, 0, experimenter, isOver);
            Optional<Experiment> slowed =
                    plain.flatMap(any -> measure(trial, 0, dilationPercent, experimenter, isOver));
            if (slowed.isEmpty() || !messages.add(plain.get(), slowed.get(), dilationPercent)) return Optional.empty();
        }
        if (isMostlyMessages(messages)) {
            return holdBack("the job spends over half of its time on messages between hosts, which no pause can"
                    + " slow, so they cannot be followed.\n  Give each rank more work, or profile it on one host.");
        }
        int speedupPercent = Math.min(trial.speedupPercent(), dilationPercent);
        missingShare = messages.missingShare();
        return measure(trial, speedupPercent, dilationPercent, experimenter, isOver)
                .map(window -> asOnOneHost(window, messages, remote.perVisit(trial)));
    }

    void rest() {
        if (isResting || !table.canPost()) return;
        table.post(Letters.encode(new Letters.Plan(++serial, null, 0, 0, 0)));
        isResting = true;
    }

    void readLetters() {
        for (var letter = table.collect(); letter.isPresent(); letter = table.collect())
            Letters.decode(letter.get()).forEach(this::read);
    }

    private void read(Letters.Item item) {
        if (item instanceof Letters.Status status && status.host() < table.hosts())
            followedSerials.put(status.host(), status.serial());
        if (item instanceof Letters.Described described) recorder.describe(described.info());
        if (item instanceof Letters.Sampled sampled) {
            observer.collector.addRemote(sampled.samples());
            remote.add(sampled.samples());
        }
        if (item instanceof Letters.RunBy runBy) observer.collector.ranks().add(runBy.location(), runBy.rank());
    }

    private boolean isMostlyMessages(MessageTime messages) {
        return dilationPercent > 0 && messages.missingShare() > MOST_MESSAGE_SHARE * dilationPercent / 100;
    }

    private Optional<Experiment> measure(
            Trial wanted, int speedupPercent, int dilation, Experimenter experimenter, BooleanSupplier isOver) {
        var trial = new Trial(
                wanted.location(),
                speedupPercent,
                wanted.stage(),
                wanted.pair(),
                wanted.leadInNanos(),
                wanted.lengthNanos(),
                wanted.alignOn(),
                wanted.patienceNanos());
        long startNanos = System.nanoTime();
        observer.clock.dilate(dilation);
        observer.startPlan(trial);
        if (agree(trial, dilation, isOver)) {
            Optional<Experiment> window = experimenter.perform(trial).filter(any -> !table.hasEnded());
            untalliedPauseNanos += pauseFor(virtualNanos(System.nanoTime() - startNanos), speedupPercent);
            return window;
        }
        observer.clock.stop();
        if (isOver.getAsBoolean() || table.hasEnded()) return Optional.empty();
        return holdBack("the hosts could not agree on a plan, which travels only while the lowest rank of each is in"
                + " MPI calls.\n  Profile the job on one host.");
    }

    /** Returns once every host follows the plan; false if one does not answer. */
    private boolean agree(Trial trial, int dilation, BooleanSupplier isOver) {
        long patienceNanos = Math.max(SHORTEST_PATIENCE_NANOS, 4 * trial.patienceNanos());
        long longestNanos = 2 * patienceNanos + trial.leadInNanos() + trial.lengthNanos();
        boolean isPosted = false;
        for (long end = System.nanoTime() + patienceNanos; ; LockSupport.parkNanos(NAP_NANOS)) {
            long now = System.nanoTime();
            observer.clock.beat(now);
            if (!isPosted && table.canPost()) {
                table.post(Letters.encode(
                        new Letters.Plan(++serial, trial.location(), trial.speedupPercent(), dilation, longestNanos)));
                isPosted = true;
                isResting = false;
            }
            readLetters();
            if (isPosted && Collections.frequency(followedSerials.values(), serial) == table.hosts() - 1) return true;
            if (now > end || table.hasEnded() || isOver.getAsBoolean()) return false;
        }
    }

    private Optional<Experiment> holdBack(String cause) {
        obstacle = cause;
        readyNanos = System.nanoTime() + RETRY_NANOS;
        return Optional.empty();
    }

    /**
     * The analysis takes every pause for a speedup's, so the record leaves the even slowing out. It has the pause that
     * one host would have needed if the location ran all the time, and it gives the messages their time back.
     */
    private Experiment asOnOneHost(Experiment window, MessageTime messages, RemoteTime.Share remotePerVisit) {
        long virtualNanos =
                Math.max(1, window.wallNanos() * (100 - dilationPercent) / 100 + messages.missingNanosIn(window));
        long pauseNanos = pauseFor(virtualNanos, window.speedupPercent());
        long visits = messages.visits(window);
        return new Experiment(
                window.location(),
                window.speedupPercent(),
                window.stage(),
                window.pair(),
                window.startNanos(),
                virtualNanos + pauseNanos,
                pauseNanos,
                window.selectedSamples() + Math.round(visits * remotePerVisit.samples()),
                window.selectedNanos() + Math.round(visits * remotePerVisit.nanos()),
                window.throughputs(),
                window.latencies(),
                window.health());
    }

    private Tally asOnOneHost(Tally tally) {
        if (dilationPercent == 0) return tally;
        long slowedNanos = Math.min(tally.wallNanos(), tally.pauseNanos() * 100 / dilationPercent);
        long virtualNanos = virtualNanos(slowedNanos);
        long pauseNanos = untalliedPauseNanos;
        untalliedPauseNanos = 0;
        long wallNanos = tally.wallNanos() - slowedNanos + virtualNanos + pauseNanos;
        return new Tally(tally.startNanos(), wallNanos, pauseNanos, tally.visits(), tally.samples());
    }

    private long virtualNanos(long slowedNanos) {
        return Math.round(slowedNanos * (100 - dilationPercent) / 100.0 / (1 - missingShare));
    }

    private static long pauseFor(long virtualNanos, int speedupPercent) {
        int percent = Math.max(0, speedupPercent);
        return virtualNanos * percent / (100 - percent);
    }
}
