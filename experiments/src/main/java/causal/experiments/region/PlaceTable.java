package causal.experiments.region;

import causal.shim.Layout;

/** The places that the user has named as progress points, and the breakpoints that stand for them. */
public final class PlaceTable {
    private static final int AT = Layout.REGION_PLACES_AT;

    private final Region region;
    private int count;
    private int breakpoints;
    private long serial;

    public PlaceTable(Region region) {
        this.region = region;
    }

    /** Before the program starts. Places are numbered from 0 in this order. */
    public void add(int kind, String point, String text, String javaWord) {
        int at = placeAt(count);
        region.putInt(at + Layout.NAMED_PLACE_KIND_AT, kind);
        region.putText(at + Layout.NAMED_PLACE_POINT_AT, point);
        region.putText(at + Layout.NAMED_PLACE_TEXT_AT, text);
        region.putText(at + Layout.NAMED_PLACE_JAVA_WORD_AT, javaWord);
        region.putLong(AT + Layout.PLACES_COUNT_AT, ++count);
    }

    public int roomForBreakpoints() {
        return Layout.MAX_BREAKPOINTS - breakpoints;
    }

    public void addBreakpoint(int place, int module, long address) {
        int at = AT + Layout.PLACES_BREAKPOINTS_AT + breakpoints * Layout.BREAKPOINT_BYTES;
        region.putLong(at + Layout.BREAKPOINT_CODE_ADDRESS_AT, (long) module << Layout.MODULE_SHIFT | address);
        region.putLong(at + Layout.BREAKPOINT_PLACE_AT, place);
        region.putLong(AT + Layout.PLACES_BREAKPOINT_COUNT_AT, ++breakpoints);
        region.putLong(AT + Layout.PLACES_SERIAL_AT, ++serial);
    }

    /** Has the place's visits counted in batches, without a signal for each. */
    public void quieten(int place) {
        if (region.getInt(placeAt(place) + Layout.NAMED_PLACE_IS_QUIET_AT) != 0) return;
        region.putInt(placeAt(place) + Layout.NAMED_PLACE_IS_QUIET_AT, 1);
        region.putLong(AT + Layout.PLACES_SERIAL_AT, ++serial);
    }

    /** Lets the processes start that have no module beyond this one. */
    public void searchedUpTo(int module) {
        region.putLong(AT + Layout.PLACES_MODULES_SEARCHED_AT, module);
    }

    /** Why some thread could not set a breakpoint, as an errno value; else 0. */
    public int error() {
        return (int) region.getLong(AT + Layout.PLACES_ERROR_AT);
    }

    public boolean isInJava(int place) {
        return region.getInt(placeAt(place) + Layout.NAMED_PLACE_JAVA_CLASSES_AT) != 0;
    }

    /** Why a class could not be rewritten for it; else empty. */
    public String javaProblem(int place) {
        return region.getText(placeAt(place) + Layout.NAMED_PLACE_JAVA_PROBLEM_AT, Layout.MAX_PLACE_BYTES);
    }

    private static int placeAt(int place) {
        return AT + Layout.PLACES_ALL_AT + place * Layout.NAMED_PLACE_BYTES;
    }
}
