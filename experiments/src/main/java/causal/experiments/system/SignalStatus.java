package causal.experiments.system;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What proc_pid_status(5) says about a thread's signals. */
final class SignalStatus {
    private static final Pattern FIELDS = Pattern.compile("(?ms)^SigQ:\\s*(\\d+)/(\\d+)$.*^SigCgt:\\s*(\\p{XDigit}+)$");

    /** Signals queue up while the thread pauses, and the program may need some room itself. */
    private static final long SPARE_SIGNALS = 256;

    private SignalStatus() {}

    /** Whether the thread has a handler for the signal, and its user's queue has room. */
    static boolean canTake(int tid, int signal) {
        Matcher status = FIELDS.matcher(ProcFiles.read("/proc/" + tid + "/status"));
        return status.find()
                && Double.parseDouble(status.group(2)) - Double.parseDouble(status.group(1)) >= SPARE_SIGNALS
                && (Long.parseUnsignedLong(status.group(3), 16) >>> (signal - 1) & 1) != 0;
    }
}
