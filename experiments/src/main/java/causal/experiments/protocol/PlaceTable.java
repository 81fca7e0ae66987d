package causal.experiments.protocol;

import causal.shim.Layout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/** The places that the user has named as progress points, and their sites in the code. */
public final class PlaceTable {
    private static final int AT = Layout.SHARED_PLACES_AT;

    private final SharedMemory shared;
    private int count;
    private int sites;
    private long serial;

    public PlaceTable(SharedMemory shared) {
        this.shared = shared;
    }

    /** Places are numbered from 0 in this order. */
    public void add(int kind, String point, String text, String javaWord) {
        int at = placeAt(count);
        shared.putInt(at + Layout.NAMED_PLACE_KIND_AT, kind);
        shared.putText(at + Layout.NAMED_PLACE_POINT_AT, point);
        shared.putText(at + Layout.NAMED_PLACE_TEXT_AT, text);
        shared.putText(at + Layout.NAMED_PLACE_JAVA_WORD_AT, javaWord);
        shared.putLong(AT + Layout.PLACES_COUNT_AT, ++count);
    }

    public int roomForSites() {
        return Layout.MAX_SITES - sites;
    }

    /** A breakpoint watches the address if there is no patch, or it cannot be applied. */
    public void addSite(int place, int module, long address, @Nullable Patch patch) {
        ByteBuffer site = ByteBuffer.allocate(Layout.SITE_BYTES).order(ByteOrder.nativeOrder());
        site.putLong(Layout.SITE_CODE_ADDRESS_AT, (long) module << Layout.MODULE_SHIFT | address);
        site.putInt(Layout.SITE_PLACE_AT, place);
        if (patch != null) {
            site.putInt(Layout.SITE_PATCH_OFFSET_AT, (int) (patch.address() - address));
            site.putInt(Layout.SITE_RETURN_OFFSET_AT, patch.returnOffset());
            site.putInt(Layout.SITE_IS_RETURN_AT, patch.isReturn() ? 1 : 0);
            put(site, Layout.SITE_PATCH_AT, patch);
        }
        shared.putBytes(AT + Layout.PLACES_SITES_AT + sites * Layout.SITE_BYTES, site.array());
        shared.putLong(AT + Layout.PLACES_SITE_COUNT_AT, ++sites);
        shared.putLong(AT + Layout.PLACES_SERIAL_AT, ++serial);
    }

    static void put(ByteBuffer site, int at, Patch patch) {
        site.put(at + Layout.PATCH_FLAGS_AT, (byte) patch.flags());
        site.put(at + Layout.PATCH_INSTRUCTION_BYTES_AT, (byte) patch.instructionBytes());
        site.put(at + Layout.PATCH_IS_CALL_AT, (byte) (patch.moved().isCall() ? 1 : 0));
        site.put(at + Layout.PATCH_MOVED_BYTES_AT, (byte) patch.moved().code().length);
        site.put(at + Layout.PATCH_DISPLACEMENT_AT_AT, (byte) patch.moved().displacementAt());
        site.put(at + Layout.PATCH_MOVED_AT, patch.moved().code());
        put(site, at + Layout.PATCH_INSTRUCTION_AT, patch, patch.instruction());
        if (patch.padding() != null) put(site, at + Layout.PATCH_PADDING_AT, patch, patch.padding());
    }

    private static void put(ByteBuffer site, int at, Patch patch, Patch.Edit edit) {
        site.putShort(at + Layout.CODE_EDIT_OFFSET_AT, (short) (edit.address() - patch.address()));
        site.put(at + Layout.CODE_EDIT_CHECKED_BYTES_AT, (byte) edit.before().length);
        site.put(at + Layout.CODE_EDIT_WRITTEN_BYTES_AT, (byte) edit.after().length);
        site.put(at + Layout.CODE_EDIT_KEPT_BYTES_AT, (byte) edit.keptBytes());
        site.put(at + Layout.CODE_EDIT_BEFORE_AT, edit.before());
        site.put(at + Layout.CODE_EDIT_AFTER_AT, edit.after());
    }

    /** Has the place's visits counted in batches, without a signal for each. */
    public void quieten(int place) {
        if (shared.getInt(placeAt(place) + Layout.NAMED_PLACE_IS_QUIET_AT) != 0) return;
        shared.putInt(placeAt(place) + Layout.NAMED_PLACE_IS_QUIET_AT, 1);
        shared.putLong(AT + Layout.PLACES_SERIAL_AT, ++serial);
    }

    /** Lets the processes start that have no module beyond this one. */
    public void searchedUpTo(int module) {
        shared.putLong(AT + Layout.PLACES_MODULES_SEARCHED_AT, module);
    }

    /** Why some thread could not set a breakpoint, as an errno value; else 0. */
    public int error() {
        return (int) shared.getLong(AT + Layout.PLACES_ERROR_AT);
    }

    /** Why some process could not apply a patch for it, as an errno value or {@code CODE_DIFFERS}; else 0. */
    public int patchError(int place) {
        return shared.getInt(placeAt(place) + Layout.NAMED_PLACE_PATCH_ERROR_AT);
    }

    public boolean isInRuntime(int place) {
        return shared.getInt(placeAt(place) + Layout.NAMED_PLACE_RUNTIME_COPIES_AT) != 0;
    }

    /** Why Java or Python code could not be changed to count it; else empty. */
    public String runtimeProblem(int place) {
        return shared.getText(placeAt(place) + Layout.NAMED_PLACE_RUNTIME_PROBLEM_AT, Layout.MAX_PLACE_BYTES);
    }

    private static int placeAt(int place) {
        return AT + Layout.PLACES_ALL_AT + place * Layout.NAMED_PLACE_BYTES;
    }
}
