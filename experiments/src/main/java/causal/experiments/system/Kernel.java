package causal.experiments.system;

import com.sun.jna.Platform;
import java.util.Arrays;

/** What depends on the version of Linux. */
public final class Kernel {
    private Kernel() {}

    /** Later kernels keep a processor timer's signal until the thread returns to user mode. */
    public static boolean raisesTimersInsideCalls() {
        return !isAtLeast(5, Platform.isARM() ? 16 : 9);
    }

    static boolean isAtLeast(int major, int minor) {
        String[] own = System.getProperty("os.version").split("\\D+", 3);
        return Arrays.compare(new int[] {Integer.parseInt(own[0]), Integer.parseInt(own[1])}, new int[] {major, minor})
                >= 0;
    }
}
