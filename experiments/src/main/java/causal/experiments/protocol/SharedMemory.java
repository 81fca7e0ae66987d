package causal.experiments.protocol;

import causal.core.NativeText;
import causal.core.UserError;
import causal.experiments.system.Kernel;
import causal.experiments.system.Libc;
import causal.experiments.system.MemoryFile;
import causal.experiments.system.ProcFiles;
import causal.shim.Layout;
import com.sun.jna.Pointer;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;

/**
 * The memory shared with the program, laid out by layout.h. It is a System V segment that is removed at once, so it
 * needs no descriptor and no /dev/shm, and nothing is left behind however the driver ends. A process that
 * is attached to may be in another IPC namespace, and gets a file in memory instead. A faulty program can write
 * anything here: whoever reads a value must check it.
 */
public final class SharedMemory implements AutoCloseable {
    /** The segment's number, or the file's descriptor. */
    private final int handle;

    private final boolean isFile;
    private final long token;
    private final Pointer memory;
    private final ByteBuffer bytes;

    private SharedMemory(int handle, boolean isFile, long token, Pointer memory) {
        this.handle = handle;
        this.isFile = isFile;
        this.token = token;
        this.memory = memory;
        bytes = memory.getByteBuffer(0, Layout.SHARED_BYTES).order(ByteOrder.nativeOrder());
        putLong(Layout.SHARED_TOKEN_AT, token);
        putLong(Layout.SHARED_CREATED_NS_AT, System.nanoTime());
        putLong(Layout.SHARED_VERSION_AT, Layout.LAYOUT_VERSION);
        putLong(Layout.SHARED_TICKS_INTERRUPT_CALLS_AT, Kernel.raisesTimersInsideCalls() ? 1 : 0);
        putLong(Layout.SHARED_PID_NAMESPACE_AT, ProcFiles.inode(Path.of("/proc/self/ns/pid")));
    }

    /** The token tells this memory from whatever has its number later. */
    public static SharedMemory create(long token) {
        int segment = Libc.createSegment(Layout.SHARED_BYTES);
        Pointer memory = segment < 0 ? null : Libc.attachAndRemove(segment);
        if (memory == null) {
            int errno = Libc.errno();
            throw new UserError(
                    "cannot create %d MB of shared memory: %s."
                            .formatted(Layout.SHARED_BYTES >> 20, Libc.describe(errno)),
                    switch (errno) {
                        case Libc.ENOMEM -> "Free some memory, or raise ulimit -v.";
                        case Libc.EINVAL, Libc.ENOSPC -> "Raise the limits that ipcs -lm shows.";
                        default -> "A seccomp filter or a sandbox is the likely cause. Allow shmget, shmat and shmctl.";
                    });
        }
        return new SharedMemory(segment, false, token, memory);
    }

    public static SharedMemory createFile(long token) {
        int file = MemoryFile.blank(fileName(token), Layout.SHARED_BYTES);
        return new SharedMemory(file, true, token, MemoryFile.map(file, Layout.SHARED_BYTES));
    }

    private static String fileName(long token) {
        return "rocprof-sys-causal-memory-" + Long.toHexString(token);
    }

    public String fileName() {
        return fileName(token);
    }

    public int descriptor() {
        return handle;
    }

    /** The value of {@link Layout#REGION_VARIABLE} that leads the shim here. */
    public String address() {
        return Long.toHexString(token) + ":" + handle;
    }

    /** One of the health counters, by its offset among them. */
    public long counter(int counterAt) {
        return getLong(Layout.SHARED_COUNTERS_AT + counterAt);
    }

    /** An aligned word is read whole, and before anything that is read after it. */
    public long getLong(int at) {
        long value = bytes.getLong(at);
        VarHandle.acquireFence();
        return value;
    }

    int getInt(int at) {
        int value = bytes.getInt(at);
        VarHandle.acquireFence();
        return value;
    }

    int getUnsignedShort(int at) {
        return Short.toUnsignedInt(bytes.getShort(at));
    }

    /** An aligned word is written whole, and after anything that was written before it. */
    public void putLong(int at, long value) {
        VarHandle.releaseFence();
        bytes.putLong(at, value);
    }

    void putInt(int at, int value) {
        VarHandle.releaseFence();
        bytes.putInt(at, value);
    }

    void futex(int at, int operation, int value) {
        Libc.futex(memory.share(at), operation, value);
    }

    byte[] getBytes(int at, int length) {
        byte[] found = new byte[length];
        bytes.get(at, found);
        return found;
    }

    void putBytes(int at, byte[] given) {
        bytes.put(at, given);
    }

    String getText(int at, int room) {
        int length = 0;
        while (length < room && bytes.get(at + length) != 0) length++;
        return NativeText.of(getBytes(at, length));
    }

    /** Into room that is still all zeros, and larger than the text. */
    void putText(int at, String text) {
        bytes.put(at, NativeText.bytes(text));
    }

    @Override
    public void close() {
        if (isFile) {
            MemoryFile.unmap(memory, Layout.SHARED_BYTES);
            Libc.close(handle);
        } else {
            Libc.detach(memory);
        }
    }
}
