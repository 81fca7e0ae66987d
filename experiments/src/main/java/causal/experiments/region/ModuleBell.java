package causal.experiments.region;

import causal.experiments.system.Libc;
import causal.shim.Layout;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import java.util.Arrays;
import java.util.Optional;

/**
 * How a process that has listed a new module wakes the driver, and learns that it may go on. Both sleep on futexes in
 * the shared memory, so neither polls.
 */
public final class ModuleBell implements AutoCloseable {
    private static final int FUTEX_WAIT = 0;
    private static final int FUTEX_WAKE = 1;

    private final Pointer memory;

    private ModuleBell(Pointer memory) {
        this.memory = memory;
        memory.setInt(Layout.REGION_HOLDS_MODULES_AT, 1);
    }

    /** From now on processes wait for an answer. Empty if the memory cannot be mapped once more. */
    public static Optional<ModuleBell> of(Region region) {
        String address = region.address();
        int segment = Integer.parseInt(address.substring(address.indexOf(':') + 1));
        return Optional.ofNullable(Libc.attachAndRemove(segment)).map(ModuleBell::new);
    }

    public int rings() {
        return memory.getInt(Layout.REGION_MODULE_BELL_AT);
    }

    /** Blocks unless it has rung since {@link #rings} gave this count. It may return for no reason. */
    public void awaitRing(int rings) {
        futex(Layout.REGION_MODULE_BELL_AT, FUTEX_WAIT, rings);
        memory.setInt(Layout.REGION_HOLDS_MODULES_AT, 1);
    }

    public void ring() {
        memory.setInt(Layout.REGION_MODULE_BELL_AT, rings() + 1);
        futex(Layout.REGION_MODULE_BELL_AT, FUTEX_WAKE, 1);
    }

    /** The module's path as the kernel knows it, which need not be text. */
    public byte[] pathOf(int id) {
        byte[] room = memory.getByteArray(slotAt(id) + Layout.MODULE_SLOT_PATH_AT, Layout.MAX_PATH_BYTES);
        int length = 0;
        while (length < room.length && room[length] != 0) length++;
        return Arrays.copyOf(room, length);
    }

    public void answer(int id) {
        memory.setInt(slotAt(id) + Layout.MODULE_SLOT_IS_HELD_AT, 1);
        futex(slotAt(id) + Layout.MODULE_SLOT_IS_HELD_AT, FUTEX_WAKE, Integer.MAX_VALUE);
    }

    private static int slotAt(int id) {
        return Layout.REGION_MODULES_AT + id * Layout.MODULE_SLOT_BYTES;
    }

    private void futex(int at, int operation, int value) {
        Calls.syscall(Platform.isARM() ? 98 : 202, Pointer.nativeValue(memory) + at, operation, value, 0);
    }

    @Override
    public void close() {
        memory.setInt(Layout.REGION_HOLDS_MODULES_AT, 0);
        Libc.detach(memory);
    }

    private static final class Calls {
        static {
            Native.register(Calls.class, NativeLibrary.getInstance("libc.so.6"));
        }

        static native long syscall(long number, long address, long operation, long value, long timeout);
    }
}
