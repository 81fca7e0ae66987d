package causal.experiments.system;

import com.sun.jna.Memory;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import java.io.IOException;

/** An event of perf_event_open(2) on a thread of the program. The driver holds it, so it ends when the driver does. */
public final class PerfEvent implements AutoCloseable {
    private static final int ATTRIBUTE_BYTES = 128;
    private static final int TYPE_SOFTWARE = 1;
    private static final int TYPE_BREAKPOINT = 5;
    private static final int ON_EXECUTION = 4;
    private static final long TASK_CLOCK = 1;
    private static final long DISABLED = 1;
    private static final long EXCLUDE_KERNEL = 1L << 5;
    private static final long EXCLUDE_HYPERVISOR = 1L << 6;
    private static final long REMOVE_ON_EXEC = 1L << 36;
    private static final long SET_PERIOD = 0x40082404;
    private static final long REFRESH = 0x2402;
    private static final int F_SETFL = 4;
    private static final int F_SETSIG = 10;
    private static final int F_SETOWN_EX = 15;
    private static final int O_ASYNC = 0x2000;

    /** The starter has found that the call would kill the driver. */
    private static final boolean IS_FATAL = Boolean.getBoolean("causal.perf.fatal");

    private final int descriptor;

    private PerfEvent(int descriptor) {
        this.descriptor = descriptor;
    }

    /**
     * Signals the thread after each period of its time in user mode. Samples in the kernel would interrupt its calls,
     * and an ordinary user may not have them.
     */
    public static PerfEvent sampler(int tid, long periodNanos, int signal) throws IOException {
        try (Memory attributes = attributes(TYPE_SOFTWARE, TASK_CLOCK, periodNanos);
                Memory owner = new Memory(8)) {
            PerfEvent event = open(attributes, tid);
            // After any later exec the event is gone. After an earlier one, the signal could kill.
            if (!SignalStatus.canTake(tid, signal)) return event;
            owner.write(0, new int[] {0, tid}, 0, 2);
            if (Libc.fcntl(event.descriptor, F_SETOWN_EX, Pointer.nativeValue(owner)) == 0
                    && Libc.fcntl(event.descriptor, F_SETSIG, signal) == 0
                    && Libc.fcntl(event.descriptor, F_SETFL, O_ASYNC) == 0) {
                return event;
            }
            String cause = Libc.lastError();
            event.close();
            throw new IOException(cause);
        }
    }

    /** Counts the thread's first few passes of an address, without a signal. */
    public static PerfEvent breakpoint(int tid, long address, int mostHits) throws IOException {
        try (Memory attributes = attributes(TYPE_BREAKPOINT, 0, 1)) {
            attributes.setLong(40, attributes.getLong(40) | DISABLED);
            attributes.setInt(52, ON_EXECUTION);
            attributes.setLong(56, address);
            attributes.setLong(64, Platform.isARM() ? Integer.BYTES : Long.BYTES);
            PerfEvent event = open(attributes, tid);
            Libc.ioctl(event.descriptor, REFRESH, new Pointer(mostHits));
            return event;
        }
    }

    public long count() {
        try (var count = new Memory(Long.BYTES)) {
            return Libc.read(descriptor, count, Long.BYTES) == Long.BYTES ? count.getLong(0) : 0;
        }
    }

    private static Memory attributes(int type, long config, long period) {
        var attributes = new Memory(ATTRIBUTE_BYTES);
        attributes.clear();
        attributes.setInt(0, type);
        attributes.setInt(4, ATTRIBUTE_BYTES);
        attributes.setLong(8, config);
        attributes.setLong(16, period);
        attributes.setLong(40, EXCLUDE_KERNEL | EXCLUDE_HYPERVISOR | REMOVE_ON_EXEC);
        return attributes;
    }

    private static PerfEvent open(Memory attributes, int tid) throws IOException {
        if (IS_FATAL) throw new IOException("a seccomp filter forbids perf_event_open");
        int descriptor = Libc.perfEventOpen(attributes, tid);
        if (descriptor < 0 && Libc.errno() == Libc.EINVAL && !Kernel.isAtLeast(5, 13))
            throw new IOException("before Linux 5.13 an event outlives an exec, and could kill the next program");
        if (descriptor < 0) throw new IOException(Libc.lastError());
        return new PerfEvent(descriptor);
    }

    public void setPeriod(long periodNanos) {
        try (var period = new Memory(Long.BYTES)) {
            period.setLong(0, periodNanos);
            Libc.ioctl(descriptor, SET_PERIOD, period);
        }
    }

    @Override
    public void close() {
        Libc.close(descriptor);
    }
}
