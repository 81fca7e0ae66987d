package causal.experiments.system;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;

/** The user that the driver runs as. */
public final class OwnUser {
    private static final int GROUP_AND_OTHERS = 0077;

    static {
        Native.register(OwnUser.class, NativeLibrary.getInstance("libc.so.6"));
    }

    private OwnUser() {}

    public static int id() {
        return geteuid();
    }

    /** No other user can read the files and folders that the driver makes from now on. The program's are not affected. */
    public static void keepNewFilesPrivate() {
        umask(GROUP_AND_OTHERS);
    }

    private static native int geteuid();

    private static native int umask(int mask);
}
