package causal.core;

import java.util.List;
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
        Activity activity) {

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
}
