package causal.experiments.sampling;

import causal.core.Stack;
import causal.shim.Layout;
import java.util.Set;

/** Knows a wait for a device by its stack, where the runtime is linked statically and the shim cannot wrap it. */
final class DeviceFrames {
    private static final Set<String> WAITS = Set.of(Layout.DEVICE_WAITS.split(" "));

    private DeviceFrames() {}

    static Stack mark(Stack stack) {
        boolean waits = stack.activity() != Stack.Activity.DEVICE
                && stack.location() != null
                && stack.frames().stream().anyMatch(WAITS::contains);
        return waits ? stack.with(stack.frames(), Stack.Activity.DEVICE) : stack;
    }
}
