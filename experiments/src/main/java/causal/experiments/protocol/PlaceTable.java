package causal.experiments.protocol;

import causal.shim.Layout;

/** The places that the user has named as progress points, and the breakpoints that stand for them. */
public final class PlaceTable {
    private static final int AT = Layout.SHARED_PLACES_AT;

    private final SharedMemory shared;
    private int count;
    private int breakpoints;
    private long serial;

    public PlaceTable(SharedMemory shared) {
        this.shared = shared;
    }

    /** Before the program starts. Places are numbered from 0 in this order. */
    public void add(int kind, String point, String text, String javaWord) {
        int at = placeAt(count);
        shared.putInt(at + Layout.NAMED_PLACE_KIND_AT, kind);
        shared.putText(at + Layout.NAMED_PLACE_POINT_AT, point);
        shared.putText(at + Layout.NAMED_PLACE_TEXT_AT, text);
        shared.putText(at + Layout.NAMED_PLACE_JAVA_WORD_AT, javaWord);
        shared.putLong(AT + Layout.PLACES_COUNT_AT, ++count);
    }

    public int roomForBreakpoints() {
        return Layout.MAX_BREAKPOINTS - breakpoints;
    }

    public void addBreakpoint(int place, int module, long address) {
        int at = AT + Layout.PLACES_BREAKPOINTS_AT + breakpoints * Layout.BREAKPOINT_BYTES;
        shared.putLong(at + Layout.BREAKPOINT_CODE_ADDRESS_AT, (long) module << Layout.MODULE_SHIFT | address);
        shared.putLong(at + Layout.BREAKPOINT_PLACE_AT, place);
        shared.putLong(AT + Layout.PLACES_BREAKPOINT_COUNT_AT, ++breakpoints);
        shared.putLong(AT + Layout.PLACES_SERIAL_AT, ++serial);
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

    public boolean isInJava(int place) {
        return shared.getInt(placeAt(place) + Layout.NAMED_PLACE_JAVA_CLASSES_AT) != 0;
    }

    /** Why a class could not be rewritten for it; else empty. */
    public String javaProblem(int place) {
        return shared.getText(placeAt(place) + Layout.NAMED_PLACE_JAVA_PROBLEM_AT, Layout.MAX_PLACE_BYTES);
    }

    private static int placeAt(int place) {
        return AT + Layout.PLACES_ALL_AT + place * Layout.NAMED_PLACE_BYTES;
    }
}
