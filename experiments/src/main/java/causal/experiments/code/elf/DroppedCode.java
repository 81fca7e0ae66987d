package causal.experiments.code.elf;

import java.util.Map;
import java.util.NavigableSet;

/**
 * The rows of functions that the linker dropped from a unit. They count from address 0, so those of a long function
 * reach into the real code of a position-independent module, and libdw sorts them in among the real rows.
 *
 * @param reach the address at which the longest dropped function ends
 * @param functionStarts by file, the lines that declare the unit's outermost functions
 */
record DroppedCode(long reach, Map<String, NavigableSet<Integer>> functionStarts) {
    static final DroppedCode NONE = new DroppedCode(0, Map.of());

    /** Within the reach, a row is real only if its line lies in the source of the function that runs there. */
    boolean owns(LineTable.Row row, long address, Overlay<Frame> frames) {
        if (address > reach) return false;
        SourceLine declared = frames.at(address).function.declared();
        if (row.endsCode() || !row.file().equals(declared.file()) || row.number() < declared.number()) return true;
        NavigableSet<Integer> starts = functionStarts.get(declared.file());
        Integer next = starts == null ? null : starts.higher(declared.number());
        return next != null && row.number() >= next;
    }
}
