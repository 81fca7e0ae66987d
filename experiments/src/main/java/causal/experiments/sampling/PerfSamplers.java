package causal.experiments.sampling;

import causal.experiments.protocol.ProcessTable;
import causal.experiments.protocol.SampleRing.Sample;
import causal.experiments.protocol.SharedMemory;
import causal.experiments.system.PerfEvent;
import causal.experiments.system.ProcFiles;
import causal.shim.Layout;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.random.RandomGenerator;

/**
 * Gives a perf event to each thread that its timer shows to be busy. Short and idle threads get none, so they cost no
 * descriptor and no time to start; nor do those that block very often, since an event slows every switch.
 */
public final class PerfSamplers implements AutoCloseable {
    /** A sample costs 20 µs on a virtual machine, and this keeps that below 2 %. */
    public static final long PERIOD_NANOS = 1_500_000;

    private static final int TICKS_TO_BE_BUSY = 3;
    private static final int MOST_EVENTS = 512;
    private static final long REVIEW_NANOS = 400_000_000;
    private static final int SILENT_REVIEWS = 3;
    /** A new period discards the time since the last sample, which would be much of a thread that seldom runs. */
    private static final int SAMPLES_PER_PERIOD = 80;

    private static final class Sampled {
        final PerfEvent event;
        int silentReviews;
        int samplesAtPeriod;

        Sampled(PerfEvent event) {
            this.event = event;
        }
    }

    private final SharedMemory shared;
    private final RandomGenerator random;
    private final ProcessTable processes;
    private final Map<Integer, Integer> ticks = new HashMap<>();
    private final Map<Integer, Sampled> threads = new HashMap<>();
    private long periodNanos;
    private long nextReviewNanos = System.nanoTime() + REVIEW_NANOS;
    private long ticksUnderPerf;
    private boolean hasFired;

    public PerfSamplers(SharedMemory shared, RandomGenerator random) {
        this.shared = shared;
        this.random = random;
        processes = new ProcessTable(shared);
        drawPeriod();
    }

    /** Why this user cannot have perf events here, if so. */
    public static Optional<String> obstacle() {
        try {
            PerfEvent.sampler((int) ProcessHandle.current().pid(), Long.MAX_VALUE, Layout.SAMPLE_SIGNAL)
                    .close();
            return Optional.empty();
        } catch (IOException e) {
            return Optional.of(String.valueOf(e.getMessage()));
        }
    }

    void notice(Sample sample) {
        if (sample.tid() <= 0 || sample.has(Layout.SAMPLE_WAITING | Layout.SAMPLE_DEVICE)) return;
        Sampled thread = threads.get(sample.tid());
        if (sample.has(Layout.SAMPLE_BLOCKS_OFTEN)) {
            if (threads.remove(sample.tid()) != null && thread != null) thread.event.close();
        } else if (thread == null) {
            if (sample.has(Layout.SAMPLE_MISSED_TICKS)
                    || ticks.merge(sample.tid(), 1, Integer::sum) == TICKS_TO_BE_BUSY) attach(sample);
        } else if (sample.has(Layout.SAMPLE_FROM_PERF)) {
            thread.silentReviews = 0;
            thread.samplesAtPeriod++;
            hasFired = true;
        } else {
            ticksUnderPerf++;
        }
    }

    /** Lets go of threads that have ended or fallen idle, and moves the period, so that no loop keeps in step with it. */
    void review(long now) {
        if (now < nextReviewNanos) return;
        nextReviewNanos = now + REVIEW_NANOS;
        ticks.clear();
        drawPeriod();
        threads.values().removeIf(thread -> {
            boolean silent = ++thread.silentReviews > SILENT_REVIEWS;
            if (silent) {
                thread.event.close();
            } else if (thread.samplesAtPeriod >= SAMPLES_PER_PERIOD) {
                thread.event.setPeriod(periodNanos);
                thread.samplesAtPeriod = 0;
            }
            return silent;
        });
    }

    /** Whether events opened on busy threads but never fired, so that the timers did all the sampling. */
    public boolean staysSilent() {
        return !hasFired && ticksUnderPerf > 200;
    }

    private void drawPeriod() {
        periodNanos = (long) (PERIOD_NANOS * random.nextDouble(0.9, 1.1));
        shared.putLong(Layout.SHARED_PERF_PERIOD_NS_AT, periodNanos);
    }

    private void attach(Sample sample) {
        int tid = sample.tid();
        // A scribbled number must not make us signal a stranger.
        if (threads.size() == MOST_EVENTS
                || !processes.contains(sample.pid())
                || !ProcFiles.hasThread(sample.pid(), tid)) return;
        try {
            threads.put(tid, new Sampled(PerfEvent.sampler(tid, periodNanos, Layout.SAMPLE_SIGNAL)));
        } catch (IOException e) {
            // It has ended, or has become another user's. Its timer goes on sampling it.
            ticks.put(tid, TICKS_TO_BE_BUSY);
        }
    }

    @Override
    public void close() {
        threads.values().forEach(thread -> thread.event.close());
        threads.clear();
    }
}
