package causal.experiments.attaching;

import causal.experiments.system.Libc;
import causal.shim.Layout;
import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;

/** One thread under ptrace(2). Only the Java thread that seized it may use it, and that thread's end sets it free. */
final class Tracee implements AutoCloseable {
    private static final int CONT = 7;
    private static final int GETREGS = 12;
    private static final int SETREGS = 13;
    private static final int DETACH = 17;
    private static final int SYSCALL = 24;
    private static final int GETSIGINFO = 0x4202;
    private static final int GETREGSET = 0x4204;
    private static final int SETREGSET = 0x4205;
    private static final int SEIZE = 0x4206;
    private static final int INTERRUPT = 0x4207;
    private static final int GETSIGMASK = 0x420a;
    private static final int SETSIGMASK = 0x420b;
    private static final int SECCOMP_GET_FILTER = 0x420c;
    private static final int O_TRACESYSGOOD = 1;
    private static final int EVENT_STOP = 128;
    private static final int NT_X86_XSTATE = 0x202;
    private static final int WNOHANG_WALL = 0x40000001;
    private static final int SYSTEM_CALL_TRAP = 0x85;
    private static final int SI_TIMER = -2;
    private static final int ENOENT = 2;
    private static final int ESRCH = 3;
    private static final int MOST_VECTOR_BYTES = 1 << 15;
    private static final int FILTER_STEP_BYTES = 8;

    private static final long SPINNING_NANOS = 200_000;
    private static final long PATIENCE_NANOS = 10_000_000_000L;

    private final int tid;
    private final Memory room = new Memory(MOST_VECTOR_BYTES);
    private boolean dropsSamples;

    private Tracee(int tid) {
        this.tid = tid;
    }

    /** Stops the thread. Empty if it has ended. */
    static Optional<Tracee> stop(int pid, int tid) {
        var tracee = new Tracee(tid);
        if (Calls.ptrace(SEIZE, tid, 0, O_TRACESYSGOOD) != 0) {
            if (Libc.errno() == ESRCH || Obstacles.isEnding(pid, tid)) return Optional.empty();
            throw Obstacles.toTracing(pid);
        }
        Calls.ptrace(INTERRUPT, tid, 0, 0);
        return tracee.await(CONT) ? Optional.of(tracee) : Optional.empty();
    }

    /** A sample would wipe out what the kernel remembers of the wait that the thread has been taken from. */
    void dropSamples() {
        dropsSamples = true;
    }

    void runToSystemCall() {
        request(SYSCALL, 0, 0);
        if (!await(SYSCALL)) throw Refusal.ended();
    }

    /** From the end of a system call to where the kernel deals with signals and restarts calls. */
    void runToSignals() {
        request(INTERRUPT, 0, 0);
        request(CONT, 0, 0);
        if (!await(CONT)) throw Refusal.ended();
    }

    /** Lets signals through on the way. Returns false if the thread has ended. */
    private boolean await(int resumption) {
        long start = System.nanoTime();
        for (int[] status = {0}; ; ) {
            int found = Calls.waitpid(tid, status, WNOHANG_WALL);
            long waitedNanos = System.nanoTime() - start;
            if (found == 0 && waitedNanos > PATIENCE_NANOS)
                throw new Refusal("its thread " + tid + " is stuck", "Try again later.");
            if (found == 0 && waitedNanos > SPINNING_NANOS) LockSupport.parkNanos(SPINNING_NANOS / 4);
            if (found == 0) continue;
            if (found < 0 || (status[0] & 0xff) != 0x7f) return false;
            int signal = status[0] >> 8 & 0xff;
            boolean isEvent = status[0] >> 16 == EVENT_STOP;
            if (resumption == CONT ? isEvent : signal == SYSTEM_CALL_TRAP) return true;
            boolean isDropped = isEvent || (dropsSamples && isSample(signal));
            // Any stop uses an interruption up.
            if (resumption == CONT) Calls.ptrace(INTERRUPT, tid, 0, 0);
            Calls.ptrace(resumption, tid, 0, isDropped ? 0 : signal);
        }
    }

    private boolean isSample(int signal) {
        return signal == Layout.SAMPLE_SIGNAL
                && get(GETSIGINFO, 0, 3 * Integer.BYTES).getInt(8) == SI_TIMER;
    }

    Registers registers() {
        return new Registers(get(GETREGS, 0, Registers.BYTES));
    }

    void setRegisters(Registers registers) {
        room.write(0, registers.bytes(), 0, Registers.BYTES);
        request(SETREGS, 0, Pointer.nativeValue(room));
    }

    long signalMask() {
        return get(GETSIGMASK, Long.BYTES, Long.BYTES).getLong(0);
    }

    void setSignalMask(long mask) {
        room.setLong(0, mask);
        request(SETSIGMASK, Long.BYTES, Pointer.nativeValue(room));
    }

    /** As the XSAVE instruction lays them out. */
    byte[] vectorRegisters() {
        return room.getByteArray(0, moveVectors(GETREGSET, MOST_VECTOR_BYTES));
    }

    void setVectorRegisters(byte[] saved) {
        room.write(0, saved, 0, saved.length);
        moveVectors(SETREGSET, saved.length);
    }

    private int moveVectors(int direction, int bytes) {
        try (var span = new Memory(2L * Long.BYTES)) {
            span.setPointer(0, room);
            span.setLong(Long.BYTES, bytes);
            request(direction, NT_X86_XSTATE, Pointer.nativeValue(span));
            return (int) span.getLong(Long.BYTES);
        }
    }

    /** Empty if they may not be read, which takes CAP_SYS_ADMIN. */
    Optional<List<byte[]>> seccompFilters() {
        var filters = new ArrayList<byte[]>();
        for (long steps;
                (steps = Calls.ptrace(SECCOMP_GET_FILTER, tid, filters.size(), Pointer.nativeValue(room))) > 0; )
            filters.add(room.getByteArray(0, (int) steps * FILTER_STEP_BYTES));
        return Libc.errno() == ENOENT ? Optional.of(filters) : Optional.empty();
    }

    private ByteBuffer get(int request, long address, int bytes) {
        request(request, address, Pointer.nativeValue(room));
        return ProcessMemory.buffer(bytes).put(0, room.getByteArray(0, bytes));
    }

    private void request(int request, long address, long data) {
        if (Calls.ptrace(request, tid, address, data) == 0) return;
        if (Libc.errno() == ESRCH) throw Refusal.ended();
        throw new Refusal("ptrace failed: " + Libc.lastError(), "Start the program under the profiler instead.");
    }

    @Override
    public void close() {
        Calls.ptrace(DETACH, tid, 0, 0);
        room.close();
    }

    private static final class Calls {
        static {
            Native.register(Calls.class, NativeLibrary.getInstance("libc.so.6"));
        }

        static native long ptrace(int request, int tid, long address, long data);

        static native int waitpid(int tid, int[] status, int options);
    }
}
