package causal.experiments.code.elf;

import java.util.HashMap;
import java.util.Map;

/** Decoded line tables. libdw frees their 50 bytes a row only with a whole view, so they get a view of their own. */
final class LineTables implements AutoCloseable {
    private final Dwarf dwarf;
    private final long rowsKept;
    private final Map<Long, LineTable> byUnit = new HashMap<>();
    private Dwarf view;
    private long rows;

    LineTables(Dwarf dwarf, long rowsKept) {
        this.dwarf = dwarf;
        this.rowsKept = rowsKept;
        view = dwarf.temporary();
    }

    /** Valid until the next {@link #trim}. */
    LineTable of(Unit unit) {
        return byUnit.computeIfAbsent(unit.root().unitId(), id -> {
            LineTable table = new LineTable(view.sameAs(unit.root()));
            rows += table.size();
            return table;
        });
    }

    /** Forgets all tables if they have grown too large. */
    void trim() {
        if (rows <= rowsKept) return;
        Dwarf full = view;
        view = dwarf.temporary();
        full.close();
        byUnit.clear();
        rows = 0;
    }

    @Override
    public void close() {
        view.close();
    }
}
