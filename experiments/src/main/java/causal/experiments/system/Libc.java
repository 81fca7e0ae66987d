package causal.experiments.system;

import causal.core.NativeText;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import org.jspecify.annotations.Nullable;

/** The calls of Linux that Java lacks. They return -1 on failure, with the cause in {@link #lastError}. */
public final class Libc {
    public static final int O_RDONLY = 0;
    public static final int ENOMEM = 12;
    public static final int EINVAL = 22;
    public static final int ENOSPC = 28;

    private Libc() {}

    /** Loading JNA takes as long as reading the command line, so the two overlap. */
    public static void loadInBackground() {
        Thread loader = new Thread(Libc::errno, "load libc");
        // The first real call fails in the same way, and is reported.
        loader.setUncaughtExceptionHandler((thread, failure) -> {});
        loader.setDaemon(true);
        loader.start();
    }

    public static int errno() {
        return Calls.errno();
    }

    public static String lastError() {
        return describe(errno());
    }

    public static String describe(int errno) {
        return Calls.strerror(errno);
    }

    public static int open(String path, int flags) {
        return Calls.open(NativeText.bytes(path + "\0"), flags);
    }

    public static void close(int descriptor) {
        Calls.close(descriptor);
    }

    /** A new System V segment that only this user can attach. */
    public static int createSegment(long bytes) {
        int noReserve = 010000;
        return Calls.shmget(0, bytes, noReserve | 0600);
    }

    /** Also removes it: Linux lets others attach it all the same, and frees it when the last has gone. Null on failure. */
    public static @Nullable Pointer attachAndRemove(int segment) {
        long address = Calls.shmat(segment, 0, 0);
        int errno = errno();
        Calls.shmctl(segment, 0, 0);
        Native.setLastError(errno);
        return address == -1 ? null : new Pointer(address);
    }

    public static void detach(Pointer memory) {
        Calls.shmdt(Pointer.nativeValue(memory));
    }

    public static int perfEventOpen(Pointer attributes, int tid) {
        return (int) Calls.syscall(Platform.isARM() ? 241 : 298, Pointer.nativeValue(attributes), tid, -1, -1, 0);
    }

    public static long syscall(long number, long a, long b, long c) {
        return Calls.syscall(number, a, b, c, 0, 0);
    }

    public static void futex(Pointer word, int operation, int value) {
        Calls.syscall(Platform.isARM() ? 98 : 202, Pointer.nativeValue(word), operation, value, 0, 0);
    }

    public static int fcntl(int descriptor, int command, long argument) {
        return Calls.fcntl(descriptor, command, argument);
    }

    public static int ioctl(int descriptor, long request, Pointer argument) {
        return Calls.ioctl(descriptor, request, Pointer.nativeValue(argument));
    }

    public static long read(int descriptor, Pointer into, long bytes) {
        return Calls.read(descriptor, Pointer.nativeValue(into), bytes);
    }

    /** Linux passes integers to variadic functions as to any other, on both processors. */
    private static final class Calls {
        static {
            Native.register(Calls.class, NativeLibrary.getInstance("libc.so.6"));
        }

        static int errno() {
            return Native.getLastError();
        }

        static native String strerror(int errno);

        static native int open(byte[] path, int flags);

        static native int close(int descriptor);

        static native int shmget(int key, long bytes, int flags);

        static native long shmat(int segment, long address, int flags);

        static native int shmctl(int segment, int command, long buffer);

        static native int shmdt(long address);

        static native long syscall(long number, long a, long b, long c, long d, long e);

        static native int fcntl(int descriptor, int command, long argument);

        static native int ioctl(int descriptor, long request, long argument);

        static native long read(int descriptor, long into, long bytes);
    }
}
