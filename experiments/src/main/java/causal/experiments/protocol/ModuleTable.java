package causal.experiments.protocol;

import causal.shim.Layout;
import java.util.Optional;

/** The executables and libraries that the program's processes have listed. Their ids count up from 1. */
public final class ModuleTable {
    /** A module as one process, {@code pid}, found it. The path is empty for code that has no file. */
    public record Entry(String path, long inode, boolean executable, int pid) {}

    private static final int FUTEX_WAIT = 0;
    private static final int FUTEX_WAKE = 1;

    private final SharedMemory shared;

    public ModuleTable(SharedMemory shared) {
        this.shared = shared;
    }

    public Optional<Entry> get(int id) {
        if (id < 1 || id >= Layout.MAX_MODULES) return Optional.empty();
        int at = Layout.SHARED_MODULES_AT + id * Layout.MODULE_SLOT_BYTES;
        int flags = shared.getInt(at + Layout.MODULE_SLOT_FLAGS_AT);
        if ((flags & Layout.MODULE_READY) == 0) return Optional.empty();
        return Optional.of(new Entry(
                shared.getText(at + Layout.MODULE_SLOT_PATH_AT, Layout.MAX_PATH_BYTES),
                shared.getLong(at + Layout.MODULE_SLOT_INODE_AT),
                (flags & Layout.MODULE_EXECUTABLE) != 0,
                shared.getInt(at + Layout.MODULE_SLOT_PID_AT)));
    }

    /** Where that process has it, if it was loaded before the profiler came; otherwise 0. */
    public long startOf(int id) {
        return shared.getLong(Layout.SHARED_MODULES_AT + id * Layout.MODULE_SLOT_BYTES + Layout.MODULE_SLOT_START_AT);
    }

    /** The highest id in use. */
    public int count() {
        int count = 0;
        while (count + 1 < Layout.MAX_MODULES && identity(count + 1) != 0) count++;
        return count;
    }

    /** While this is on, a process that lists a new module rings a bell, and waits until the module is {@link #held}. */
    public void answerRings(boolean isOn) {
        shared.putInt(Layout.SHARED_HOLDS_MODULES_AT, isOn ? 1 : 0);
    }

    public int rings() {
        return shared.getInt(Layout.SHARED_MODULE_BELL_AT);
    }

    /** Blocks unless the bell has rung since {@link #rings} gave this count. It may return for no reason. */
    public void awaitRing(int rings) {
        shared.futex(Layout.SHARED_MODULE_BELL_AT, FUTEX_WAIT, rings);
    }

    public void ring() {
        shared.putInt(Layout.SHARED_MODULE_BELL_AT, rings() + 1);
        shared.futex(Layout.SHARED_MODULE_BELL_AT, FUTEX_WAKE, 1);
    }

    public void held(int id) {
        int at = Layout.SHARED_MODULES_AT + id * Layout.MODULE_SLOT_BYTES + Layout.MODULE_SLOT_IS_HELD_AT;
        shared.putInt(at, 1);
        shared.futex(at, FUTEX_WAKE, Integer.MAX_VALUE);
    }

    private long identity(int id) {
        return shared.getLong(
                Layout.SHARED_MODULES_AT + id * Layout.MODULE_SLOT_BYTES + Layout.MODULE_SLOT_IDENTITY_AT);
    }
}
