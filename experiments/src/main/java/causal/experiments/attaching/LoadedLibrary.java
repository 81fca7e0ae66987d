package causal.experiments.attaching;

import causal.core.NativeText;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/** An ELF module as it lies in a process. Its file is not read: a service often outlives the libc that it started with. */
final class LoadedLibrary {
    private static final int ELF_MAGIC = 0x464c457f;
    private static final int X86_64 = 62;
    private static final int HEADER_BYTES = 64;
    private static final int SEGMENT_BYTES = 56;
    private static final int SYMBOL_BYTES = 24;
    private static final int PT_LOAD = 1;
    private static final int PT_DYNAMIC = 2;
    private static final int PF_X = 1;
    private static final long DT_HASH = 4;
    private static final long DT_STRTAB = 5;
    private static final long DT_SYMTAB = 6;
    private static final long DT_GNU_HASH = 0x6ffffef5;
    private static final int MOST_DYNAMIC_BYTES = 1 << 16;
    private static final int LONGEST_CHAIN = 1000;

    private final ProcessMemory memory;
    private final Map<Long, Long> tables = new HashMap<>();
    private long bias;
    private long endOfCode;

    private LoadedLibrary(ProcessMemory memory, long start, ByteBuffer segments) {
        this.memory = memory;
        long lowest = Long.MAX_VALUE;
        for (int at = 0; at < segments.limit(); at += SEGMENT_BYTES) {
            if (segments.getInt(at) == PT_LOAD)
                lowest = Math.min(lowest, segments.getLong(at + 16) - segments.getLong(at + 8));
        }
        bias = start - lowest;
        for (int at = 0; at < segments.limit(); at += SEGMENT_BYTES) {
            long address = bias + segments.getLong(at + 16);
            long bytes = segments.getLong(at + 40);
            if (segments.getInt(at) == PT_LOAD && (segments.getInt(at + 4) & PF_X) != 0) endOfCode = address + bytes;
            if (segments.getInt(at) == PT_DYNAMIC)
                readTables(memory.read(address, (int) Math.min(bytes, MOST_DYNAMIC_BYTES)));
        }
    }

    /** Empty unless an x86-64 module begins there. */
    static Optional<LoadedLibrary> at(ProcessMemory memory, long start) {
        try {
            ByteBuffer header = memory.read(start, HEADER_BYTES);
            if (header.getInt(0) != ELF_MAGIC || header.get(4) != 2 || header.getShort(18) != X86_64)
                return Optional.empty();
            ByteBuffer segments = memory.read(start + header.getLong(32), header.getChar(56) * SEGMENT_BYTES);
            return Optional.of(new LoadedLibrary(memory, start, segments));
        } catch (UncheckedIOException e) {
            return Optional.empty();
        }
    }

    /** The loader relocates these in place, unless the section is read-only. */
    private void readTables(ByteBuffer entries) {
        while (entries.remaining() >= 2 * Long.BYTES) {
            long tag = entries.getLong();
            long value = entries.getLong();
            if (tag == 0) return;
            tables.put(tag, value < bias ? value + bias : value);
        }
    }

    /** From here to the end of its page lies nothing that the module uses. */
    long endOfCode() {
        return endOfCode;
    }

    /** The address of what it exports under this name. */
    OptionalLong find(String name) {
        byte[] wanted = NativeText.bytes(name + "\0");
        if (tables.containsKey(DT_GNU_HASH)) return byGnuHash(table(DT_GNU_HASH), wanted);
        return tables.containsKey(DT_HASH) ? byOldHash(table(DT_HASH), wanted) : OptionalLong.empty();
    }

    private long table(long tag) {
        return tables.getOrDefault(tag, 0L);
    }

    private OptionalLong byGnuHash(long table, byte[] name) {
        int hash = 5381;
        for (int i = 0; name[i] != 0; i++) hash = hash * 33 + name[i];
        ByteBuffer header = memory.read(table, 16);
        int bucketCount = header.getInt(0);
        int first = header.getInt(4);
        if (bucketCount == 0) return OptionalLong.empty();
        long buckets = table + 16 + 8L * header.getInt(8);
        int index = memory.intAt(buckets + 4L * Integer.remainderUnsigned(hash, bucketCount));
        for (int step = 0; index != 0 && index >= first && step < LONGEST_CHAIN; step++, index++) {
            int link = memory.intAt(buckets + 4L * bucketCount + 4L * (index - first));
            OptionalLong found = (link | 1) == (hash | 1) ? definition(index, name) : OptionalLong.empty();
            if (found.isPresent() || (link & 1) != 0) return found;
        }
        return OptionalLong.empty();
    }

    private OptionalLong byOldHash(long table, byte[] name) {
        int hash = 0;
        for (int i = 0; name[i] != 0; i++) {
            hash = (hash << 4) + name[i];
            hash = (hash ^ (hash >>> 24 & 0xf0)) & 0x0fffffff;
        }
        int bucketCount = memory.intAt(table);
        int index = bucketCount == 0 ? 0 : memory.intAt(table + 8 + 4L * (hash % bucketCount));
        for (int step = 0; index != 0 && step < LONGEST_CHAIN; step++) {
            OptionalLong found = definition(index, name);
            if (found.isPresent()) return found;
            index = memory.intAt(table + 8 + 4L * bucketCount + 4L * index);
        }
        return OptionalLong.empty();
    }

    private OptionalLong definition(int index, byte[] name) {
        ByteBuffer symbol = memory.read(table(DT_SYMTAB) + (long) index * SYMBOL_BYTES, SYMBOL_BYTES);
        boolean isDefined = symbol.getShort(6) != 0;
        return isDefined
                        && Arrays.equals(
                                name,
                                memory.read(table(DT_STRTAB) + symbol.getInt(0), name.length)
                                        .array())
                ? OptionalLong.of(bias + symbol.getLong(8))
                : OptionalLong.empty();
    }
}
