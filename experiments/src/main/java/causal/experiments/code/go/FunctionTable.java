package causal.experiments.code.go;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The table of a file's functions, from Go 1.18 on. Valid while the file is open. Where it is damaged, any method here or
 * of its functions may throw an IndexOutOfBoundsException.
 */
public final class FunctionTable {
    private static final int MAGIC_OF_1_18 = 0xfffffff0;
    private static final int MAGIC_OF_1_20 = 0xfffffff1;
    private static final int HEADER_BYTES = 72;
    private static final int INDEX_ENTRY_BYTES = 8;

    /** In the runtime's description of the module, which starts with pointers to the table and to its names. */
    private static final int TEXT_AT = 22 * Long.BYTES;

    private static final int FUNCTION_DATA_AT_IN_1_18 = 38 * Long.BYTES;
    private static final int FUNCTION_DATA_AT = 40 * Long.BYTES;

    final boolean hasStartLines;
    final int bytesPerStep;
    final ByteBuffer steps;
    final ByteBuffer records;
    final long text;

    private final long address;
    private final int count;
    private final ByteBuffer names;
    private final ByteBuffer units;
    private final ByteBuffer files;
    private final Image image;
    private final long functionData;
    private final Map<Integer, String> fileNames = new HashMap<>();
    private String allNames = "";
    private int wrapperKind;

    private FunctionTable(Image image, long address, long module) {
        ByteBuffer header = image.from(address);
        this.image = image;
        this.address = address;
        hasStartLines = header.getInt(0) == MAGIC_OF_1_20;
        bytesPerStep = header.get(6);
        count = header.getInt(8);
        names = image.from(address + header.getLong(32));
        units = image.from(address + header.getLong(40));
        files = image.from(address + header.getLong(48));
        steps = image.from(address + header.getLong(56));
        records = image.from(address + header.getLong(64));
        text = image.pointerAt(module + TEXT_AT);
        functionData = image.pointerAt(module + (hasStartLines ? FUNCTION_DATA_AT : FUNCTION_DATA_AT_IN_1_18));
        if (count <= 0 || count >= records.limit() / INDEX_ENTRY_BYTES)
            throw new IndexOutOfBoundsException("a table of " + count + " functions");
    }

    /** Empty if the file has none of a known form. An external linker may leave it without a section of its own. */
    public static Optional<FunctionTable> in(Image image) {
        for (Image.Section section : image.sections()) {
            if (!section.name().endsWith(".gopclntab") && !section.name().equals(".data.rel.ro")) continue;
            ByteBuffer bytes = section.bytes();
            for (int at = 0; at <= bytes.limit() - HEADER_BYTES; at += Long.BYTES) {
                if (!isHeader(bytes, at)) continue;
                long address = section.start() + at;
                long names = address + bytes.getLong(at + 32);
                Optional<FunctionTable> table = image.pointersTo(address)
                        .filter(module -> image.pointerAt(module + Long.BYTES) == names)
                        .mapToObj(module -> new FunctionTable(image, address, module))
                        .findFirst();
                if (table.isPresent()) return table;
            }
        }
        return Optional.empty();
    }

    private static boolean isHeader(ByteBuffer bytes, int at) {
        int magic = bytes.getInt(at);
        return (magic == MAGIC_OF_1_18 || magic == MAGIC_OF_1_20)
                && bytes.getShort(at + 4) == 0
                && bytes.get(at + 6) > 0
                && bytes.get(at + 7) == Long.BYTES;
    }

    public long address() {
        return address;
    }

    /** Where the offsets of functions count from. */
    public long text() {
        return text;
    }

    /** Where a function's record has its flags. */
    public int flagsOffset() {
        return hasStartLines ? 41 : 37;
    }

    /** Empty for code that Go's toolchain did not make, such as the C of cgo. */
    public Optional<GoFunction> at(long codeAddress) {
        if (codeAddress < startOf(0) || codeAddress >= startOf(count)) return Optional.empty();
        int low = 0;
        for (int high = count; high - low > 1; ) {
            int middle = (low + high) >>> 1;
            if (startOf(middle) <= codeAddress) low = middle;
            else high = middle;
        }
        return Optional.of(function(low)).filter(GoFunction::isGo);
    }

    public Stream<GoFunction> all() {
        return IntStream.range(0, count).mapToObj(this::function).filter(GoFunction::isGo);
    }

    /** The functions whose names end so, without the compiler's wrappers of the same names. */
    public Stream<GoFunction> endingIn(Collection<String> endings) {
        var offsets = new BitSet();
        for (String ending : endings) offsets.or(namesWith(ending + "\0"));
        return IntStream.range(0, count)
                .filter(index -> offsets.get(records.getInt(recordAt(index) + GoFunction.NAME_AT)))
                .mapToObj(this::function)
                .filter(each -> each.isGo() && !each.isGenerated());
    }

    /** The functions that have this name, or into which one of that name is inlined. */
    public Stream<GoFunction> holding(GoName name) {
        BitSet offsets = namesWith(name.identifier());
        offsets.stream().filter(at -> !name.matches(name(at))).boxed().toList().forEach(offsets::clear);
        return offsets.isEmpty() ? Stream.empty() : all().filter(function -> function.holdsAnyOf(offsets));
    }

    /** A program waits for these searches, and a large one has megabytes of names. */
    private BitSet namesWith(String part) {
        if (allNames.isEmpty()) {
            byte[] bytes = new byte[Math.max(0, names.limit() - units.limit())];
            names.get(0, bytes);
            allNames = new String(bytes, ISO_8859_1);
        }
        String wanted = new String(part.getBytes(UTF_8), ISO_8859_1);
        var offsets = new BitSet();
        for (int at = wanted.isEmpty() ? -1 : allNames.indexOf(wanted); at >= 0; at = allNames.indexOf(wanted, at + 1))
            offsets.set(allNames.lastIndexOf(0, at) + 1);
        return offsets;
    }

    /** The addresses of Go's code all lie in this range, and so may some of C's. */
    public long start() {
        return startOf(0);
    }

    public long end() {
        return startOf(count);
    }

    private long startOf(int index) {
        return text + Integer.toUnsignedLong(records.getInt(index * INDEX_ENTRY_BYTES));
    }

    private GoFunction function(int index) {
        return new GoFunction(this, startOf(index), startOf(index + 1), recordAt(index));
    }

    private int recordAt(int index) {
        return records.getInt(index * INDEX_ENTRY_BYTES + 4);
    }

    /** The number of that kind changes with the version, but has always been the highest. */
    boolean isWrapper(int kind) {
        if (wrapperKind == 0)
            wrapperKind = all().mapToInt(GoFunction::kind).max().orElse(0);
        return kind == wrapperKind;
    }

    String name(int at) {
        return string(names, at);
    }

    /** Empty if it is unknown. */
    String file(int indexInUnits) {
        int at = units.getInt(indexInUnits * Integer.BYTES);
        return at < 0 ? "" : fileNames.computeIfAbsent(at, key -> string(files, at));
    }

    ByteBuffer functionData(int at) {
        return image.from(functionData + Integer.toUnsignedLong(at));
    }

    private static String string(ByteBuffer bytes, int at) {
        int end = at;
        while (bytes.get(end) != 0) end++;
        byte[] text = new byte[end - at];
        bytes.get(at, text);
        return new String(text, UTF_8);
    }
}
