package causal.experiments.protocol;

import causal.core.Instrument;
import causal.shim.Layout;

/** The plan that the program's threads follow, and the total pause that it has cost them. */
public final class VirtualClock {
    /** How long a plan outlives the driver's last sign of life. */
    private static final long HEARTBEAT_NANOS = 700_000_000;

    private static final long LARGEST_NANOS = 1L << 60;
    private static final long LONGEST_PROMISE_NANOS = 100_000_000_000L;
    private static final long WHOLE = 1L << Layout.FRACTION_BITS;

    private final SharedMemory shared;
    private final long[] oddSequences = new long[Layout.RATE_SLOTS];
    private long plan;
    private long serial;
    private int memberWords;
    private int dilationPercent;
    private long startedNanos;
    private long startedPauseNanos;
    private long deadlineNanos = System.nanoTime() + HEARTBEAT_NANOS;

    public VirtualClock(SharedMemory shared) {
        this.shared = shared;
        shared.putLong(Layout.SHARED_DEADLINE_NS_AT, deadlineNanos);
    }

    /** Keeps the plan in force; false if it had lapsed. On Linux, Java's nanoTime is the shim's monotonic clock. */
    public boolean beat(long now) {
        boolean inTime = now <= deadlineNanos;
        deadlineNanos = now + HEARTBEAT_NANOS;
        shared.putLong(Layout.SHARED_DEADLINE_NS_AT, deadlineNanos);
        return inTime;
    }

    /** Starts a plan with nothing owed. */
    public void start(Target target, Instrument instrument) {
        stop();
        dilationPercent = instrument.dilationPercent();
        startedNanos = System.nanoTime();
        plan = ++serial;
        int at = Layout.SHARED_PLANS_AT + (int) (plan % Layout.PLAN_SLOTS) * Layout.PLAN_BYTES;
        shared.putInt(at + Layout.PLAN_TARGET_AT + Layout.TARGET_LOCATION_AT, target.location());
        shared.putInt(at + Layout.PLAN_TARGET_AT + Layout.TARGET_CALLER_AT, target.caller());
        shared.putInt(at + Layout.PLAN_TARGET_AT + Layout.TARGET_LOCK_AT, target.lock());
        shared.putInt(at + Layout.PLAN_TARGET_AT + Layout.TARGET_MARK_AT, target.mark());
        shared.putInt(
                at + Layout.PLAN_TARGET_AT + Layout.TARGET_HAS_MEMBERS_AT,
                target.members().isEmpty() ? 0 : 1);
        if (!target.members().isEmpty()) putMembers(target.members().toLongArray());
        shared.putInt(at + Layout.PLAN_INSTRUMENT_AT + Layout.INSTRUMENT_SPEEDUP_AT, instrument.speedupPercent());
        shared.putInt(at + Layout.PLAN_INSTRUMENT_AT + Layout.INSTRUMENT_SLOWDOWN_AT, instrument.slowdownPercent());
        shared.putInt(at + Layout.PLAN_INSTRUMENT_AT + Layout.INSTRUMENT_DILATION_AT, dilationPercent);
        shared.putLong(at + Layout.PLAN_START_NS_AT, startedNanos);
        shared.putLong(at + Layout.PLAN_START_CLOCK_NS_AT, startedPauseNanos);
        shared.putLong(Layout.SHARED_PLAN_AT, plan);
    }

    private void putMembers(long[] words) {
        int at = Layout.SHARED_MEMBERS_AT + (int) (plan % Layout.PLAN_SLOTS) * (Layout.MAX_LOCATIONS / Byte.SIZE);
        memberWords = Math.max(memberWords, words.length);
        for (int i = 0; i < memberWords; i++) shared.putLong(at + i * Long.BYTES, i < words.length ? words[i] : 0);
    }

    /** Ends the plan, and forgives every debt. */
    public void stop() {
        shared.putLong(Layout.SHARED_PLAN_AT, 0);
        long reached = pauseNanos(System.nanoTime());
        plan = 0;
        shared.putLong(Layout.SHARED_CLOCK_FLOOR_NS_AT, reached);
        startedPauseNanos = reached;
        freeAbandonedSlots();
    }

    /** The same sum as the shim's virtual_clock_ns. */
    public long pauseNanos(long now) {
        long clock = plan == 0 ? 0 : startedPauseNanos + Math.max(0, now - startedNanos) * dilationPercent / 100;
        for (int slot = 0; plan != 0 && slot < Layout.RATE_SLOTS; slot++) {
            int at = slotAt(slot);
            long sequence = shared.getLong(at + Layout.RATE_SLOT_SEQUENCE_AT);
            if (sequence % 2 != 0 || shared.getLong(at + Layout.RATE_SLOT_PLAN_AT) != plan) continue;
            long length = Math.min(shared.getLong(at + Layout.RATE_SLOT_LENGTH_NS_AT), LONGEST_PROMISE_NANOS);
            long elapsed = Math.max(0, Math.min(now - shared.getLong(at + Layout.RATE_SLOT_START_NS_AT), length));
            long rate = Math.max(0, Math.min(shared.getLong(at + Layout.RATE_SLOT_RATE_AT), WHOLE));
            long promised = shared.getLong(at + Layout.RATE_SLOT_FROM_NS_AT) + elapsed * rate / WHOLE;
            if (shared.getLong(at + Layout.RATE_SLOT_SEQUENCE_AT) == sequence) clock = Math.max(clock, promised);
        }
        clock = Math.max(clock, shared.getLong(Layout.SHARED_CLOCK_FLOOR_NS_AT));
        return clock > LARGEST_NANOS ? 0 : clock;
    }

    /** A process that was killed while it wrote a slot has left it locked. */
    private void freeAbandonedSlots() {
        for (int slot = 0; slot < Layout.RATE_SLOTS; slot++) {
            int at = slotAt(slot) + Layout.RATE_SLOT_SEQUENCE_AT;
            long sequence = shared.getLong(at);
            if (sequence % 2 != 0 && sequence == oddSequences[slot]) shared.putLong(at, sequence + 1);
            oddSequences[slot] = sequence;
        }
    }

    private static int slotAt(int slot) {
        return Layout.SHARED_SLOTS_AT + slot * Layout.RATE_SLOT_BYTES;
    }
}
