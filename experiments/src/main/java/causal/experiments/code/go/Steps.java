package causal.experiments.code.go;

import java.nio.ByteBuffer;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.IntConsumer;

/** Decodes a number that changes along a function's code, such as its line. It is -1 wherever the table has none. */
final class Steps {
    private final ByteBuffer bytes;
    private int at;

    private Steps(ByteBuffer bytes, int at) {
        this.bytes = bytes;
        this.at = at;
    }

    /** Each value, by the address from which it holds. The first is the function's entry. */
    static NavigableMap<Long, Integer> read(FunctionTable table, int at, long entry, long end) {
        var values = new TreeMap<Long, Integer>();
        var steps = new Steps(table.steps, at);
        long address = entry;
        for (int value = -1; at != 0 && address < end; ) {
            int change = steps.number();
            if (change == 0 && !values.isEmpty()) break;
            value += (change >>> 1) ^ -(change & 1);
            values.put(address, value);
            address += Integer.toUnsignedLong(steps.number()) * table.bytesPerStep;
        }
        if (address < end || values.isEmpty()) values.put(address, -1);
        return values;
    }

    /** The same values without their addresses, which is quicker. */
    static void forEach(FunctionTable table, int at, IntConsumer consumer) {
        if (at == 0) return;
        var steps = new Steps(table.steps, at);
        for (int value = -1; ; steps.number()) {
            boolean isFirst = steps.at == at;
            int change = steps.number();
            if (change == 0 && !isFirst) return;
            value += (change >>> 1) ^ -(change & 1);
            consumer.accept(value);
        }
    }

    private int number() {
        int number = 0;
        for (int shift = 0; ; shift += 7) {
            byte next = bytes.get(at++);
            number |= (next & 0x7f) << shift;
            if (next >= 0) return number;
        }
    }
}
