package causal.experiments.code.go;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/** What a file loads, by its own addresses. Reading outside that throws an IndexOutOfBoundsException. */
public record Image(List<Section> sections) {
    private static final int RELOCATION_BYTES = 24;
    private static final int ADDEND_AT = 16;

    /** Its content is read when it is first needed. */
    public record Section(String name, long start, long size, Supplier<ByteBuffer> content) {
        ByteBuffer bytes() {
            return content.get().order(ByteOrder.LITTLE_ENDIAN);
        }
    }

    /** Up to the end of the section. */
    ByteBuffer from(long address) {
        for (Section section : sections) {
            long offset = address - section.start;
            if (offset < 0 || offset >= section.size) continue;
            ByteBuffer bytes = section.bytes();
            return bytes.slice((int) offset, bytes.limit() - (int) offset).order(ByteOrder.LITTLE_ENDIAN);
        }
        throw new IndexOutOfBoundsException("nothing is loaded at " + Long.toHexString(address));
    }

    /** In a position-independent file, a pointer may stand only in its relocation. */
    long pointerAt(long address) {
        long stored = from(address).getLong(0);
        return stored != 0
                ? stored
                : relocations(0, address, ADDEND_AT).findFirst().orElse(0);
    }

    /** The variables that point there. */
    LongStream pointersTo(long target) {
        LongStream stored = sections.stream()
                .filter(section -> section.name.equals(".go.module") || section.name.equals(".noptrdata"))
                .flatMapToLong(section -> {
                    ByteBuffer bytes = section.bytes();
                    return LongStream.range(0, bytes.limit() / Long.BYTES)
                            .filter(index -> bytes.getLong((int) index * Long.BYTES) == target)
                            .map(index -> section.start + index * Long.BYTES);
                });
        return LongStream.concat(stored, relocations(ADDEND_AT, target, 0));
    }

    /** One field of the relocations in which another has this value. */
    private LongStream relocations(int keyAt, long key, int fieldAt) {
        return sections.stream()
                .filter(section -> section.name.equals(".rela") || section.name.equals(".rela.dyn"))
                .map(Section::bytes)
                .flatMapToLong(table -> LongStream.range(0, table.limit() / RELOCATION_BYTES)
                        .filter(index -> table.getLong((int) index * RELOCATION_BYTES + keyAt) == key)
                        .map(index -> table.getLong((int) index * RELOCATION_BYTES + fieldAt)));
    }
}
