package causal.experiments.protocol;

import causal.shim.Layout;
import java.util.function.Consumer;

/** Reads the samples that the program's threads leave in shared memory. */
public final class SampleRing {
    private static final long HEAVIEST_NANOS = 86_400_000_000_000L;

    /**
     * One sample.
     *
     * @param tid 0 for a thread that the driver cannot name
     * @param rank in an MPI job, else below 0
     * @param lock the code address that took the lock which the thread holds, or 0
     * @param wokeAt the id of the line where it last waited for another thread, or 0
     * @param task the number of the runtime's own thread that it was running, or 0
     * @param frames code addresses, innermost first
     */
    @SuppressWarnings("ArrayRecordComponent")
    public record Sample(
            long weightNanos,
            int pid,
            int tid,
            int rank,
            int flags,
            long lock,
            int wokeAt,
            int task,
            long kernel,
            long[] frames) {
        public boolean has(int flag) {
            return (flags & flag) != 0;
        }
    }

    private final SharedMemory shared;
    private long next;
    private long unfinished = -1;

    public SampleRing(SharedMemory shared) {
        this.shared = shared;
    }

    /** Hands over the samples since the last call, and returns their number. */
    public int drain(Consumer<Sample> consumer) {
        long claimed = shared.getLong(Layout.SHARED_SAMPLES_CLAIMED_AT);
        if (claimed - next < 0 || claimed - next > 2 * Layout.RING_SAMPLES) next = claimed;
        int count = 0;
        for (; next != claimed; next++) {
            int at = Layout.SHARED_SAMPLES_AT + Math.floorMod(next, Layout.RING_SAMPLES) * Layout.SAMPLE_BYTES;
            if (shared.getLong(at + Layout.SAMPLE_TICKET_AT) == next + 1) {
                Sample sample = read(at);
                if (sample.weightNanos > 0 && sample.weightNanos <= HEAVIEST_NANOS) consumer.accept(sample);
                count++;
            } else if (next > unfinished) {
                // Its writer gets until the next call, and is then taken to have been killed.
                unfinished = claimed - 1;
                break;
            }
        }
        shared.putLong(Layout.SHARED_SAMPLES_READ_AT, next);
        return count;
    }

    private Sample read(int at) {
        long[] frames = new long[Math.min(shared.getUnsignedShort(at + Layout.SAMPLE_DEPTH_AT), Layout.MAX_FRAMES)];
        for (int i = 0; i < frames.length; i++)
            frames[i] = shared.getLong(at + Layout.SAMPLE_FRAMES_AT + i * Long.BYTES);
        return new Sample(
                shared.getLong(at + Layout.SAMPLE_WEIGHT_NS_AT),
                shared.getInt(at + Layout.SAMPLE_PID_AT),
                shared.getInt(at + Layout.SAMPLE_TID_AT),
                shared.getInt(at + Layout.SAMPLE_RANK_AT),
                shared.getUnsignedShort(at + Layout.SAMPLE_FLAGS_AT),
                shared.getLong(at + Layout.SAMPLE_LOCK_AT),
                shared.getInt(at + Layout.SAMPLE_WOKE_AT_AT),
                shared.getInt(at + Layout.SAMPLE_TASK_AT),
                shared.getLong(at + Layout.SAMPLE_KERNEL_AT),
                frames);
    }
}
