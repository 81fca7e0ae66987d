package causal.experiments.protocol;

import causal.shim.Layout;
import com.sun.jna.Native;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Writes the table in which the shim looks up what an address counts for. */
public final class CodeTable {
    /** Location ids, 0 for none, for the addresses from this offset in a block up to the next row. */
    public record Row(int offset, int function, int line, int inlinedAt) {}

    private record Block(int length, int firstRow, int rows) {}

    private final SharedMemory shared;
    private final Map<Long, Block> blocks = new TreeMap<>();
    private int rowCount;
    private long serial;
    private boolean changed;

    public CodeTable(SharedMemory shared) {
        this.shared = shared;
    }

    /**
     * Applies the shim's own rule to the next frame outward, and returns whether later ones still matter.
     *
     * @param attribution the ids of the function, the line and the caller so far
     */
    public static boolean attribute(int[] attribution, Row row) {
        return Rule.attribute_frame(attribution, new int[] {row.offset, row.function, row.line, row.inlinedAt, 0}) != 0;
    }

    private static final class Rule {
        static {
            Native.register(Rule.class, System.getProperty("causal.lib") + "/librocprof-sys-causal-attribution.so");
        }

        static native byte attribute_frame(int[] attribution, int[] row);
    }

    /** False if the table is full. The shim sees the block after {@link #publish}. */
    public boolean add(long codeAddress, int length, List<Row> rows) {
        if (blocks.size() == Layout.MAX_BLOCKS || rows.size() > Layout.MAX_ROWS - rowCount) return false;
        blocks.put(codeAddress, new Block(length, rowCount, rows.size()));
        for (Row row : rows) {
            int at = Layout.SHARED_ROWS_AT + rowCount++ * Layout.ROW_BYTES;
            shared.putInt(at + Layout.ROW_OFFSET_AT, row.offset);
            shared.putInt(at + Layout.ROW_FUNCTION_AT, row.function);
            shared.putInt(at + Layout.ROW_LINE_AT, row.line);
            shared.putInt(at + Layout.ROW_INLINED_AT_AT, row.inlinedAt);
        }
        changed = true;
        return true;
    }

    /** Sets the marks of a row. Rows are numbered from 0, in the order in which they were added. */
    public void mark(int row, int marks) {
        shared.putInt(Layout.SHARED_ROWS_AT + row * Layout.ROW_BYTES + Layout.ROW_MARKS_AT, marks);
    }

    /** Fills the list that the shim is not reading, then switches it over. */
    public void publish() {
        if (!changed) return;
        changed = false;
        int list = (int) (++serial & 1);
        int at = Layout.SHARED_BLOCKS_AT + list * Layout.MAX_BLOCKS * Layout.BLOCK_BYTES;
        for (Map.Entry<Long, Block> entry : blocks.entrySet()) {
            Block block = entry.getValue();
            shared.putLong(at + Layout.BLOCK_START_AT, entry.getKey());
            shared.putInt(at + Layout.BLOCK_LENGTH_AT, block.length);
            shared.putInt(at + Layout.BLOCK_FIRST_ROW_AT, block.firstRow);
            shared.putInt(at + Layout.BLOCK_ROWS_AT, block.rows);
            at += Layout.BLOCK_BYTES;
        }
        shared.putLong(Layout.SHARED_BLOCK_COUNT_AT + list * Long.BYTES, blocks.size());
        shared.putLong(Layout.SHARED_TABLE_SERIAL_AT, serial);
    }
}
