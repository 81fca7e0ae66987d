package causal.analysis.estimation;

import causal.core.Location;
import causal.core.Stack;
import java.util.function.Predicate;

/** What the samples say of the program's use of GPUs. No pause slows one, and not every launch can be seen. */
public final class Devices {
    private static final double NOTABLE_SHARE = 0.02;
    private static final double BUSY_SHARE = 0.85;

    /** Host code may then hide behind a kernel, so it is judged by really slowing it too. */
    public final boolean areWaitedFor;

    private final SampledTime sampled;
    private final boolean hasSeenLaunches;
    /** The program waits for a device, though only briefly, and none of its launches was seen. */
    private final boolean areAlwaysDone;

    Devices(SampledTime sampled, boolean isOfThroughput) {
        this.sampled = sampled;
        double waited = nanosOf(Devices::waits);
        boolean isNotable = waited > NOTABLE_SHARE * sampled.wallNanos;
        areWaitedFor = isOfThroughput && isNotable;
        hasSeenLaunches = nanosOf(stack -> stack.setting().isBesideDevice()) > 0;
        areAlwaysDone = waited > 0 && !isNotable && !hasSeenLaunches;
    }

    private static boolean waits(Stack stack) {
        return stack.activity() == Stack.Activity.DEVICE;
    }

    private double nanosOf(Predicate<Stack> isWanted) {
        return sampled.byStack().entrySet().stream()
                .filter(each -> isWanted.test(each.getKey()))
                .mapToDouble(each -> each.getValue().nanos)
                .sum();
    }

    private double shareOf(Location location, Predicate<Stack> isWanted) {
        return nanosOf(stack -> isWanted.test(stack) && sampled.holds(location, stack)) / sampled.in(location).nanos;
    }

    /**
     * Whether it waits for a device in a runtime that the shim cannot follow. A pause inside such a wait leaves the device
     * running and costs nothing, so it says nothing about the load.
     */
    boolean absorbsSlowdowns(Location location) {
        return areWaitedFor && !hasSeenLaunches && shareOf(location, Devices::waits) > 0.5;
    }

    /** Whether work and the device leave the program no time to spare, so that no load can be setting its rate. */
    boolean fillTheTime() {
        return nanosOf(stack -> stack.activity() != Stack.Activity.WAITING)
                > BUSY_SHARE * (sampled.wallNanos - sampled.pauseNanos);
    }

    /** Whether it may hide behind a kernel. */
    public boolean isHostCode(Location location) {
        return areWaitedFor && shareOf(location, Devices::waits) < 0.1;
    }

    /** Whether it may run beside a device that finishes first. Nothing shows how soon that one would be the limit. */
    public boolean mayOutlast(Location location) {
        return areAlwaysDone
                || (hasSeenLaunches
                        && shareOf(location, stack -> stack.setting().isBesideDevice()) > 0.25);
    }
}
