package causal.experiments.region;

import causal.shim.Layout;
import java.util.Optional;

/** The executables and libraries that the program's processes have listed. Their ids count up from 1. */
public final class ModuleTable {
    /** A module as one process, {@code pid}, found it. The path is empty for code that has no file. */
    public record Entry(String path, long inode, boolean executable, int pid) {}

    private final Region region;

    public ModuleTable(Region region) {
        this.region = region;
    }

    public Optional<Entry> get(int id) {
        if (id < 1 || id >= Layout.MAX_MODULES) return Optional.empty();
        int at = Layout.REGION_MODULES_AT + id * Layout.MODULE_SLOT_BYTES;
        int flags = region.getInt(at + Layout.MODULE_SLOT_FLAGS_AT);
        if ((flags & Layout.MODULE_READY) == 0) return Optional.empty();
        return Optional.of(new Entry(
                region.getText(at + Layout.MODULE_SLOT_PATH_AT, Layout.MAX_PATH_BYTES),
                region.getLong(at + Layout.MODULE_SLOT_INODE_AT),
                (flags & Layout.MODULE_EXECUTABLE) != 0,
                region.getInt(at + Layout.MODULE_SLOT_PID_AT)));
    }

    /** The highest id in use. */
    public int count() {
        int count = 0;
        while (count + 1 < Layout.MAX_MODULES && identity(count + 1) != 0) count++;
        return count;
    }

    private long identity(int id) {
        return region.getLong(
                Layout.REGION_MODULES_AT + id * Layout.MODULE_SLOT_BYTES + Layout.MODULE_SLOT_IDENTITY_AT);
    }
}
