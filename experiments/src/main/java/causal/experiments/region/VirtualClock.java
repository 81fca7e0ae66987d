package causal.experiments.region;

import causal.shim.Layout;

/** The plan that the program's threads follow, and the total pause that it has cost them. */
public final class VirtualClock {
    /** How long a plan outlives the driver's last sign of life. */
    private static final long HEARTBEAT_NANOS = 700_000_000;

    private static final long LARGEST_NANOS = 1L << 60;
    private static final long LONGEST_PROMISE_NANOS = 100_000_000_000L;
    private static final long WHOLE = 1L << Layout.FRACTION_BITS;

    private final Region region;
    private final long[] oddSequences = new long[Layout.RATE_SLOTS];
    private long plan;
    private long serial;
    private int nextDilationPercent;
    private int dilationPercent;
    private long startedNanos;
    private long startedPauseNanos;
    private long deadlineNanos = System.nanoTime() + HEARTBEAT_NANOS;

    public VirtualClock(Region region) {
        this.region = region;
        region.putLong(Layout.REGION_DEADLINE_NS_AT, deadlineNanos);
    }

    /** Keeps the plan in force; false if it had lapsed. On Linux, Java's nanoTime is the shim's monotonic clock. */
    public boolean beat(long now) {
        boolean inTime = now <= deadlineNanos;
        deadlineNanos = now + HEARTBEAT_NANOS;
        region.putLong(Layout.REGION_DEADLINE_NS_AT, deadlineNanos);
        return inTime;
    }

    /** From the next plan on, the clock rises by this part of the time, whatever runs. Below 100; 0 for none. */
    public void dilate(int percent) {
        nextDilationPercent = percent;
    }

    /** Starts a plan with nothing owed. A caller of 0 means any. */
    public void start(int location, int caller, int speedupPercent) {
        stop();
        dilationPercent = nextDilationPercent;
        startedNanos = System.nanoTime();
        startedPauseNanos = region.getLong(Layout.REGION_PLAN_START_NS_AT);
        region.putLong(Layout.REGION_JOB_AT + Layout.JOB_DILATED_SINCE_NS_AT, startedNanos);
        region.putLong(Layout.REGION_JOB_AT + Layout.JOB_DILATION_PERCENT_AT, dilationPercent);
        plan = location
                | (long) caller << Layout.LOCATION_BITS
                | (speedupPercent & 0xffL) << Layout.SPEEDUP_SHIFT
                | ++serial << Layout.SERIAL_SHIFT;
        region.putLong(Layout.REGION_PLAN_AT, plan);
    }

    /** Ends the plan, and forgives every debt. */
    public void stop() {
        region.putLong(Layout.REGION_PLAN_AT, 0);
        long reached = pauseNanos(System.nanoTime());
        plan = 0;
        region.putLong(Layout.REGION_CLOCK_FLOOR_NS_AT, reached);
        region.putLong(Layout.REGION_PLAN_START_NS_AT, reached);
        freeAbandonedSlots();
    }

    /** The same sum as the shim's virtual_clock_ns. */
    public long pauseNanos(long now) {
        long clock = plan == 0 ? 0 : startedPauseNanos + Math.max(0, now - startedNanos) * dilationPercent / 100;
        for (int slot = 0; plan != 0 && slot < Layout.RATE_SLOTS; slot++) {
            int at = slotAt(slot);
            long sequence = region.getLong(at + Layout.RATE_SLOT_SEQUENCE_AT);
            if (sequence % 2 != 0 || region.getLong(at + Layout.RATE_SLOT_PLAN_AT) != plan) continue;
            long length = Math.min(region.getLong(at + Layout.RATE_SLOT_LENGTH_NS_AT), LONGEST_PROMISE_NANOS);
            long elapsed = Math.max(0, Math.min(now - region.getLong(at + Layout.RATE_SLOT_START_NS_AT), length));
            long rate = Math.max(0, Math.min(region.getLong(at + Layout.RATE_SLOT_RATE_AT), WHOLE));
            long promised = region.getLong(at + Layout.RATE_SLOT_FROM_NS_AT) + elapsed * rate / WHOLE;
            if (region.getLong(at + Layout.RATE_SLOT_SEQUENCE_AT) == sequence) clock = Math.max(clock, promised);
        }
        clock = Math.max(clock, region.getLong(Layout.REGION_CLOCK_FLOOR_NS_AT));
        return clock > LARGEST_NANOS ? 0 : clock;
    }

    /** A process that was killed while it wrote a slot has left it locked. */
    private void freeAbandonedSlots() {
        for (int slot = 0; slot < Layout.RATE_SLOTS; slot++) {
            int at = slotAt(slot) + Layout.RATE_SLOT_SEQUENCE_AT;
            long sequence = region.getLong(at);
            if (sequence % 2 != 0 && sequence == oddSequences[slot]) region.putLong(at, sequence + 1);
            oddSequences[slot] = sequence;
        }
    }

    private static int slotAt(int slot) {
        return Layout.REGION_SLOTS_AT + slot * Layout.RATE_SLOT_BYTES;
    }
}
