package causal.experiments.sampling;

import causal.core.Stack;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Knows a wait for a device by its stack, where the runtime is linked statically and the shim cannot wrap it. */
final class DeviceFrames {
    private static final Set<String> WAITS = Set.of(
            "cudaDeviceSynchronize",
            "cudaStreamSynchronize",
            "cudaEventSynchronize",
            "cudaMemcpy",
            "cuCtxSynchronize",
            "cuStreamSynchronize",
            "cuEventSynchronize",
            "hipDeviceSynchronize",
            "hipStreamSynchronize",
            "hipEventSynchronize",
            "hipMemcpy",
            "hsa_signal_wait_scacquire",
            "hsa_signal_wait_relaxed",
            "clFinish",
            "clWaitForEvents");

    private @Nullable String unfollowed;

    Stack mark(Stack stack) {
        if (stack.activity() == Stack.Activity.DEVICE || stack.location() == null) return stack;
        for (String frame : stack.frames()) {
            if (!WAITS.contains(frame)) continue;
            unfollowed = frame;
            return stack.with(stack.frames(), Stack.Activity.DEVICE);
        }
        return stack;
    }

    Optional<String> unfollowed() {
        return Optional.ofNullable(unfollowed);
    }
}
