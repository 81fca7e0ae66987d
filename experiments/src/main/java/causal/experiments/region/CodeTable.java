package causal.experiments.region;

import causal.shim.Layout;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Writes the table in which the shim looks up what an address counts for. */
public final class CodeTable {
    /** Location ids, 0 for none, for the addresses from this offset in a block up to the next row. */
    public record Row(int offset, int function, int line, int inlinedAt) {}

    private record Block(int length, int firstRow, int rows) {}

    private final Region region;
    private final Map<Long, Block> blocks = new TreeMap<>();
    private int rowCount;
    private long serial;
    private boolean changed;

    public CodeTable(Region region) {
        this.region = region;
    }

    /** False if the table is full. The shim sees the block after {@link #publish}. */
    public boolean add(long codeAddress, int length, List<Row> rows) {
        if (blocks.size() == Layout.MAX_BLOCKS || rows.size() > Layout.MAX_ROWS - rowCount) return false;
        blocks.put(codeAddress, new Block(length, rowCount, rows.size()));
        for (Row row : rows) {
            int at = Layout.REGION_ROWS_AT + rowCount++ * Layout.ROW_BYTES;
            region.putInt(at + Layout.ROW_OFFSET_AT, row.offset);
            region.putInt(at + Layout.ROW_FUNCTION_AT, row.function);
            region.putInt(at + Layout.ROW_LINE_AT, row.line);
            region.putInt(at + Layout.ROW_INLINED_AT_AT, row.inlinedAt);
        }
        changed = true;
        return true;
    }

    /** Fills the list that the shim is not reading, then switches it over. */
    public void publish() {
        if (!changed) return;
        changed = false;
        int list = (int) (++serial & 1);
        int at = Layout.REGION_BLOCKS_AT + list * Layout.MAX_BLOCKS * Layout.BLOCK_BYTES;
        for (Map.Entry<Long, Block> entry : blocks.entrySet()) {
            Block block = entry.getValue();
            region.putLong(at + Layout.BLOCK_START_AT, entry.getKey());
            region.putInt(at + Layout.BLOCK_LENGTH_AT, block.length);
            region.putInt(at + Layout.BLOCK_FIRST_ROW_AT, block.firstRow);
            region.putInt(at + Layout.BLOCK_ROWS_AT, block.rows);
            at += Layout.BLOCK_BYTES;
        }
        region.putLong(Layout.REGION_BLOCK_COUNT_AT + list * Long.BYTES, blocks.size());
        region.putLong(Layout.REGION_TABLE_SERIAL_AT, serial);
    }
}
