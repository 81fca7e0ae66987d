package causal.experiments.sampling;

import causal.core.Location;
import causal.core.LocationInfo;
import causal.core.Stack;
import causal.core.Tally;
import causal.experiments.code.CodeMap;
import causal.experiments.protocol.JobTable;
import causal.experiments.protocol.SampleRing;
import causal.experiments.protocol.SampleRing.Sample;
import causal.experiments.protocol.SharedMemory;
import causal.shim.Layout;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Gathers the samples from shared memory, by stack. */
public final class Collector {
    /** More would cost the driver over a percent of a processor. */
    private static final double MOST_SAMPLES_PER_SECOND = 3000;

    private static final long RATE_SPAN_NANOS = 200_000_000;

    private final SharedMemory shared;
    private final SampleRing ring;
    private final CodeMap code;
    private final Stacks stacks;
    private final @Nullable PerfSamplers perf;
    private final IdentityHashMap<Stack, long[]> countAndNanos = new IdentityHashMap<>();
    private final Loops loops = new Loops();
    private final RankSets ranks = new RankSets();
    private final RegionNames regionNames;
    private final Consumer<LocationInfo> newLocations;
    private final List<LocationInfo> described = new ArrayList<>();
    private long samples;
    private long samplesInScope;
    private long failedUnwinds;
    private long missedTicks;
    private long reportEvery = 1;
    private long rateStartNanos = System.nanoTime();
    private long rateSamples;

    /** Each location is given to {@code newLocations} before it first appears in a stack. */
    public Collector(
            SharedMemory shared,
            CodeMap code,
            Location.Kind mode,
            @Nullable PerfSamplers perf,
            Consumer<LocationInfo> newLocations) {
        this.shared = shared;
        this.code = code;
        this.perf = perf;
        ring = new SampleRing(shared);
        this.newLocations = newLocations;
        stacks = new Stacks(new JobTable(shared), code, loops, mode, this::describe);
        regionNames = new RegionNames(shared, code);
    }

    /** The samples since the last call. */
    public List<Tally.Samples> collect(long now) {
        rateSamples += ring.drain(this::add);
        regionNames.answer();
        code.publish();
        if (perf != null) perf.review(now);
        if (now - rateStartNanos > RATE_SPAN_NANOS) thinOut(now);
        var collected = new ArrayList<Tally.Samples>(countAndNanos.size());
        countAndNanos.forEach(
                (stack, sums) -> collected.add(new Tally.Samples(DeviceFrames.mark(stack), sums[0], sums[1])));
        countAndNanos.clear();
        return collected;
    }

    /** Takes another host's samples into the next collection. */
    public void addRemote(Tally.Samples remote) {
        long[] sums = countAndNanos.computeIfAbsent(remote.stack(), first -> new long[2]);
        sums[0] += remote.count();
        sums[1] += remote.nanos();
        samples += remote.count();
        if (remote.stack().location() != null) samplesInScope += remote.count();
    }

    /** Every location so far, oldest first. The list grows. */
    public List<LocationInfo> locations() {
        return Collections.unmodifiableList(described);
    }

    public Loops loops() {
        return loops;
    }

    public RankSets ranks() {
        return ranks;
    }

    public long samples() {
        return samples;
    }

    public long samplesInScope() {
        return samplesInScope;
    }

    public long failedUnwinds() {
        return failedUnwinds;
    }

    /** How often a thread has said that it runs between the kernel's ticks, where no timer can sample it. */
    public long missedTicks() {
        return missedTicks;
    }

    private void describe(LocationInfo info) {
        described.add(info);
        newLocations.accept(info);
    }

    private void add(Sample sample) {
        if (sample.has(Layout.SAMPLE_NEW_CODE)) {
            for (long frame : sample.frames()) code.rangeAt(frame);
            return;
        }
        if (perf != null) perf.notice(sample);
        if (sample.has(Layout.SAMPLE_MISSED_TICKS)) {
            missedTicks++;
            return;
        }
        Stack stack = stacks.of(sample);
        long[] sums = countAndNanos.computeIfAbsent(stack, first -> new long[2]);
        sums[0]++;
        sums[1] += sample.weightNanos();
        samples++;
        ranks.add(stack, sample);
        if (stack.location() != null) samplesInScope++;
        else if (sample.has(Layout.SAMPLE_BROKEN)) failedUnwinds++;
    }

    private void thinOut(long now) {
        double perSecond = rateSamples * reportEvery * 1e9 / (now - rateStartNanos);
        reportEvery = Math.max(1, Math.min((long) Math.ceil(perSecond / MOST_SAMPLES_PER_SECOND), 1000));
        shared.putLong(Layout.SHARED_REPORT_EVERY_AT, reportEvery);
        rateStartNanos = now;
        rateSamples = 0;
    }
}
