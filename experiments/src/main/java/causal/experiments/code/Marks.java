package causal.experiments.code;

import causal.experiments.protocol.CodeTable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Gives each function whose subtree is tried a bit, in all its rows of the code table. The oldest bit is used again. */
final class Marks {
    private final CodeTable table;
    private final List<List<String>> framesByRow = new ArrayList<>();
    private final List<String> marked = new ArrayList<>(Collections.nCopies(Integer.SIZE, ""));
    private int given;

    Marks(CodeTable table) {
        this.table = table;
    }

    /** Takes the functions of the table's next row: more than one where code is inlined. */
    void addRow(List<String> frames) {
        framesByRow.add(frames);
        if (given > 0) write(framesByRow.size() - 1);
    }

    int bitOf(String function) {
        if (!marked.contains(function)) {
            String dropped = marked.set(given++ % Integer.SIZE, function);
            for (int row = 0; row < framesByRow.size(); row++) {
                if (framesByRow.get(row).contains(function)
                        || framesByRow.get(row).contains(dropped)) write(row);
            }
        }
        return 1 << marked.indexOf(function);
    }

    private void write(int row) {
        int marks = 0;
        for (String frame : framesByRow.get(row)) marks |= marked.contains(frame) ? 1 << marked.indexOf(frame) : 0;
        table.mark(row, marks);
    }
}
