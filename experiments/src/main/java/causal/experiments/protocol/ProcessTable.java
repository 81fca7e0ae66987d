package causal.experiments.protocol;

import causal.experiments.system.ProcessStatus;
import causal.shim.Layout;
import java.util.LinkedHashMap;
import java.util.Map;

/** The processes that have attached to the shared. */
public final class ProcessTable {
    /** How long a process that is being started may take to attach. */
    private static final long SPAWN_NANOS = 250_000_000;

    private final SharedMemory shared;

    public ProcessTable(SharedMemory shared) {
        this.shared = shared;
    }

    /** Those that are still there, by pid. The others' slots are freed. */
    public Map<Integer, ProcessStatus> living() {
        var living = new LinkedHashMap<Integer, ProcessStatus>();
        for (int slot = 0; slot < Layout.MAX_PROCESSES; slot++) {
            int at = pidAt(slot);
            int pid = shared.getInt(at);
            if (pid == 0) continue;
            ProcessStatus.of(pid).ifPresentOrElse(status -> living.put(pid, status), () -> shared.putInt(at, 0));
        }
        return living;
    }

    public boolean contains(int pid) {
        for (int slot = 0; slot < Layout.MAX_PROCESSES; slot++) {
            if (shared.getInt(pidAt(slot)) == pid) return true;
        }
        return false;
    }

    private static int pidAt(int slot) {
        return Layout.SHARED_PROCESSES_AT + slot * Layout.PROCESS_SLOT_BYTES + Layout.PROCESS_SLOT_PID_AT;
    }

    public boolean mayBeSpawning(long now) {
        long since = now - shared.getLong(Layout.SHARED_LAST_SPAWN_NS_AT);
        return since > -SPAWN_NANOS && since < SPAWN_NANOS;
    }
}
