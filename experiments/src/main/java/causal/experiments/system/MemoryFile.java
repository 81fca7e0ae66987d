package causal.experiments.system;

import causal.core.NativeText;
import causal.core.UserError;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;

/** Files from memfd_create(2). They are in no folder, so only a process that is given the descriptor can reach one. */
public final class MemoryFile {
    private static final int CLOSES_ON_EXEC_AND_SEALS = 3;
    private static final int F_ADD_SEALS = 1033;
    private static final int KEEPS_SIZE = 7;
    private static final int KEEPS_CONTENT = 15;
    private static final int READ_AND_WRITE = 3;
    private static final int MAP_SHARED = 1;

    private MemoryFile() {}

    /** Nobody can change it. */
    public static int sealed(String name, byte[] content) {
        int file = create(name);
        require(Calls.write(file, content, content.length) == content.length
                && Libc.fcntl(file, F_ADD_SEALS, KEEPS_CONTENT) == 0);
        return file;
    }

    /** Nobody can shrink it, which would make our own mapping fault. */
    public static int blank(String name, long bytes) {
        int file = create(name);
        require(Calls.ftruncate(file, bytes) == 0 && Libc.fcntl(file, F_ADD_SEALS, KEEPS_SIZE) == 0);
        return file;
    }

    public static Pointer map(int file, long bytes) {
        long address = Calls.mmap(0, bytes, READ_AND_WRITE, MAP_SHARED, file, 0);
        require(address != -1);
        return new Pointer(address);
    }

    public static void unmap(Pointer memory, long bytes) {
        Calls.munmap(Pointer.nativeValue(memory), bytes);
    }

    private static int create(String name) {
        int file = Calls.memfd_create(NativeText.bytes(name + "\0"), CLOSES_ON_EXEC_AND_SEALS);
        require(file >= 0);
        return file;
    }

    private static void require(boolean hasSucceeded) {
        if (!hasSucceeded)
            throw new UserError(
                    "cannot create a file in memory: " + Libc.lastError() + ".",
                    "Allow memfd_create, and raise ulimit -v and ulimit -f.");
    }

    private static final class Calls {
        static {
            Native.register(Calls.class, NativeLibrary.getInstance("libc.so.6"));
        }

        static native int memfd_create(byte[] name, int flags);

        static native long write(int file, byte[] bytes, long length);

        static native int ftruncate(int file, long bytes);

        static native long mmap(long address, long bytes, int protection, int flags, int file, long offset);

        static native int munmap(long address, long bytes);
    }
}
