package causal.experiments.protocol;

import causal.shim.Layout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;

/** The executables in Go that processes have asked about, in that order, and the answers. */
public final class GoTable {
    /** The patch's return offset counts from its instruction. */
    public record Hook(int event, Patch patch) {}

    /**
     * What the shim needs to follow a program, as Go's layout.h describes it.
     *
     * @param roles by the entries of functions
     * @param hooks in the order of their events
     */
    public record Description(
            long table,
            long text,
            int flagsOffset,
            int gOffset,
            int curgOffset,
            Map<Long, Integer> roles,
            List<Hook> hooks) {}

    private final SharedMemory shared;

    public GoTable(SharedMemory shared) {
        this.shared = shared;
    }

    /** Empty until a process has taken the slot. */
    public OptionalInt moduleIn(int slot) {
        int id = slot < Layout.MAX_GO_PROGRAMS ? shared.getInt(slotAt(slot) + Layout.GO_PROGRAM_MODULE_AT) : 0;
        return id == 0 ? OptionalInt.empty() : OptionalInt.of(id);
    }

    public void describe(int slot, Description description) {
        int at = slotAt(slot);
        shared.putLong(at + Layout.GO_PROGRAM_TABLE_AT, description.table);
        shared.putLong(at + Layout.GO_PROGRAM_TEXT_AT, description.text);
        shared.putInt(at + Layout.GO_PROGRAM_FLAGS_OFFSET_AT, description.flagsOffset);
        shared.putInt(at + Layout.GO_PROGRAM_G_OFFSET_AT, description.gOffset);
        shared.putInt(at + Layout.GO_PROGRAM_CURG_OFFSET_AT, description.curgOffset);
        List<Map.Entry<Long, Integer>> roles = List.copyOf(description.roles.entrySet());
        for (int i = 0; i < Math.min(roles.size(), Layout.MAX_GO_LANDMARKS); i++) {
            int landmark = at + Layout.GO_PROGRAM_LANDMARKS_AT + i * Layout.GO_LANDMARK_BYTES;
            shared.putInt(
                    landmark + Layout.GO_LANDMARK_ENTRY_AT, (int) (roles.get(i).getKey() - description.text));
            shared.putInt(landmark + Layout.GO_LANDMARK_ROLE_AT, roles.get(i).getValue());
        }
        for (int i = 0; i < Math.min(description.hooks.size(), Layout.MAX_GO_HOOKS); i++)
            shared.putBytes(
                    at + Layout.GO_PROGRAM_HOOKS_AT + i * Layout.GO_HOOK_BYTES, bytesOf(description.hooks.get(i)));
        shared.putInt(at + Layout.GO_PROGRAM_ANSWER_AT, Layout.GO_DESCRIBED);
    }

    private static byte[] bytesOf(Hook hook) {
        ByteBuffer bytes = ByteBuffer.allocate(Layout.GO_HOOK_BYTES).order(ByteOrder.nativeOrder());
        bytes.putLong(Layout.GO_HOOK_ADDRESS_AT, hook.patch.address());
        bytes.putInt(Layout.GO_HOOK_EVENT_AT, hook.event);
        bytes.putInt(Layout.GO_HOOK_RETURN_OFFSET_AT, hook.patch.returnOffset());
        PlaceTable.put(bytes, Layout.GO_HOOK_PATCH_AT, hook.patch);
        return bytes.array();
    }

    /** The shim then takes it for native code. */
    public void decline(int slot) {
        shared.putInt(slotAt(slot) + Layout.GO_PROGRAM_ANSWER_AT, Layout.GO_UNKNOWN);
    }

    /** Whether some process could not apply the hooks. */
    public boolean isUnfollowed(int slot) {
        return shared.getInt(slotAt(slot) + Layout.GO_PROGRAM_IS_UNFOLLOWED_AT) != 0;
    }

    private static int slotAt(int slot) {
        return Layout.SHARED_FRAME_SOURCE_MEMORY_AT + Layout.GO_PROGRAMS_AT + slot * Layout.GO_PROGRAM_BYTES;
    }
}
