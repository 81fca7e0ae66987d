package causal.experiments.code.python;

import causal.experiments.protocol.PythonTable;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Decodes the three formats of line table. An instruction that has no line counts for the one before it. */
final class LineTables {
    private static final int INSTRUCTION_BYTES = 2;
    private static final int NO_LINE_IN_3_10 = -128;
    /** The kinds of entry from 3.11 on. Those before the first are on the same line, and have a byte of columns. */
    private static final int FIRST_ONE_LINE = 10;

    private static final int NO_COLUMNS = 13;
    private static final int LONG = 14;
    private static final int NO_LOCATION = 15;

    private final NavigableMap<Integer, Integer> lines = new TreeMap<>();
    private final ByteBuffer table;
    private int offset;
    private int line;

    private LineTables(PythonTable.Code code) {
        table = code.table().duplicate();
        line = code.firstLine();
    }

    /** By the offset in the bytecode at which each starts. Empty for code that the interpreter has made up. */
    static NavigableMap<Integer, Integer> of(PythonTable.Code code) {
        var decoder = new LineTables(code);
        if (code.minorVersion() == 9) decoder.startLine();
        try {
            while (decoder.table.hasRemaining()) {
                switch (code.minorVersion()) {
                    case 9 -> decoder.readStep();
                    case 10 -> decoder.readSpan();
                    default -> decoder.readLocation();
                }
            }
        } catch (BufferUnderflowException cutShort) {
            return decoder.lines;
        }
        return decoder.lines;
    }

    private void startLine() {
        if (line > 0 && (lines.isEmpty() || lines.lastEntry().getValue() != line)) lines.put(offset, line);
    }

    private void readStep() {
        offset += Byte.toUnsignedInt(table.get());
        line += table.get();
        startLine();
    }

    private void readSpan() {
        int bytes = Byte.toUnsignedInt(table.get());
        int step = table.get();
        if (step != NO_LINE_IN_3_10) {
            line += step;
            if (bytes > 0) startLine();
        }
        offset += bytes;
    }

    private void readLocation() {
        int head = table.get();
        int kind = head >> 3 & 15;
        if (kind == NO_COLUMNS || kind == LONG) line += readSigned();
        else if (kind >= FIRST_ONE_LINE && kind != NO_LOCATION) line += kind - FIRST_ONE_LINE;
        if (kind != NO_LOCATION) startLine();
        offset += INSTRUCTION_BYTES * ((head & 7) + 1);
        // Only the first byte of an entry has its top bit set.
        while (table.hasRemaining() && table.get(table.position()) >= 0) table.get();
    }

    /** Six bits to a byte, the lowest first, and the sign in the lowest bit of all. */
    private int readSigned() {
        int value = 0;
        int next;
        int shift = 0;
        do {
            next = table.get();
            value |= (next & 63) << shift;
            shift += 6;
        } while ((next & 64) != 0);
        return (value & 1) == 0 ? value >>> 1 : -(value >>> 1);
    }
}
