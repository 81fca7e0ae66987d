package causal.core;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Where samples landed.
 *
 * @param frames function names, outermost first, in scope or not
 * @param location what the samples count for: the innermost frame in scope, or null when none is
 * @param function the function around that location
 * @param caller the name of the call site in scope through which that function was reached, or empty
 */
public record Stack(
        List<String> frames,
        @Nullable Location location,
        @Nullable Location function,
        String caller,
        Activity activity,
        Setting setting) {
    /** Why the thread was in the kernel. */
    public enum Kernel {
        NONE,
        SYSTEM_CALL,
        PAGE_FAULT
    }

    /**
     * What the frames do not tell. Text that is unknown is empty.
     *
     * @param thread its name, then a '#' and a number that tells it from others of that name
     * @param lock the place that took the newest lock which the thread held
     * @param wokeAt the line where it last waited for another thread or launched a kernel; for a device's wait,
     *     the line that launched one of the kernels
     * @param library the file name of the module outside the scope that the location had called into
     * @param callee the function that it had called there, or that kernel
     * @param process the name of the thread's process
     * @param isBesideDevice whether it had given a device work, and not yet waited for that
     */
    public record Setting(
            String thread,
            String lock,
            String wokeAt,
            String library,
            String callee,
            String process,
            Kernel kernel,
            boolean isBesideDevice) {
        public static final Setting UNKNOWN = new Setting("", "", "", "", "", "", Kernel.NONE, false);
    }

    /** What the thread was doing. Waiting for another thread of the program is never sampled. */
    public enum Activity {
        RUNNING,
        /** For a timer, a disk, the network or anything else outside the program. */
        WAITING,
        /** For a GPU or another accelerator. */
        DEVICE
    }

    public Stack {
        frames = List.copyOf(frames);
    }

    public Stack(
            List<String> frames,
            @Nullable Location location,
            @Nullable Location function,
            String caller,
            Activity activity) {
        this(frames, location, function, caller, activity, Setting.UNKNOWN);
    }

    public Stack with(List<String> otherFrames, Activity otherActivity) {
        return new Stack(otherFrames, location, function, caller, otherActivity, setting);
    }

    public boolean isRunning() {
        return activity == Activity.RUNNING;
    }

    /** Whether an experiment on the target changes this stack, as in the shim's plan_selects. A context has members. */
    public boolean isIn(Location target, Set<Location> members) {
        return switch (target.kind()) {
            case LINE, FUNCTION ->
                (target.fromAnyCaller().equals(location)
                                || target.fromAnyCaller().equals(function))
                        && (!target.isCallSite() || target.caller().equals(caller));
            case SUBTREE -> frames.contains(target.name());
            case LOCK -> setting.lock.equals(target.name());
            case CONTEXT ->
                location != null && (members.contains(location) || (function != null && members.contains(function)));
            case FILE, MODULE, THREAD, PROCESS, RANK -> false;
        };
    }
}
