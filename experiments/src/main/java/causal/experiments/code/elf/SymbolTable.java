package causal.experiments.code.elf;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;

/** A module's function symbols, which cut its addresses into blocks. Names are decoded only when asked for. */
final class SymbolTable {
    private static final int ENTRY_BYTES = 24;
    private static final int STT_NOTYPE = 0;
    private static final int STT_FUNC = 2;
    private static final int STT_FILE = 4;
    private static final int STT_GNU_IFUNC = 10;

    /**
     * One name for some code.
     *
     * @param file the object file that it is local to, numbered if several have that name; else empty
     * @param resolver whether the code only chooses the function of this name at load time
     */
    record Symbol(long start, long end, int nameOffset, String file, boolean local, boolean resolver) {}

    private final ByteBuffer strings;
    private final boolean complete;
    private final List<Symbol> all = new ArrayList<>();
    private final List<Symbol> blocks = new ArrayList<>();
    private final TreeSet<Long> sectionEdges = new TreeSet<>(List.of(Long.MIN_VALUE, 0L, Long.MAX_VALUE));
    private long[] byStem = {};

    SymbolTable() {
        strings = ByteBuffer.allocate(0);
        complete = false;
    }

    /** Reads {@code table} of {@code holder}, which is {@code module} or its debug file. */
    SymbolTable(ElfFile module, ElfFile holder, ElfFile.Section table) {
        strings = holder.bytesOf(holder.linkedFrom(table));
        complete = table.name().equals(".symtab");
        module.code().forEach(span -> sectionEdges.addAll(List.of(span.start(), span.end())));
        read(module, holder.bytesOf(table));
        all.sort(Comparator.comparingLong(Symbol::start).thenComparingInt(this::obscurity));
        cutIntoBlocks();
    }

    private void read(ElfFile module, ByteBuffer entries) {
        Map<String, Integer> filesSeen = new HashMap<>();
        String file = "";
        for (int at = 0; at <= entries.limit() - ENTRY_BYTES; at += ENTRY_BYTES) { // Elf64_Sym
            int name = entries.getInt(at);
            int type = entries.get(at + 4) & 0xf;
            boolean local = (entries.get(at + 4) & 0xf0) == 0;
            long start = entries.getLong(at + 8);
            long size = entries.getLong(at + 16);
            if (name < 0 || name >= strings.limit()) continue;
            if (type == STT_FILE) {
                file = string(name);
                int ordinal = filesSeen.merge(file, 1, Integer::sum);
                if (ordinal > 1 && !file.isEmpty()) file += " #" + ordinal;
            }
            boolean function = type == STT_FUNC || type == STT_GNU_IFUNC || (type == STT_NOTYPE && !local);
            boolean defined = entries.getShort(at + 6) != 0 && strings.get(name) != 0;
            if (function && defined && size >= 0 && start + size >= start && module.isCode(start)) {
                all.add(new Symbol(start, start + size, name, local ? file : "", local, type == STT_GNU_IFUNC));
            }
        }
    }

    /** Of several names for one address, users know the sized, global one without underscores. */
    private int obscurity(Symbol symbol) {
        return (symbol.end() == symbol.start() ? 4 : 0)
                + (symbol.local() ? 2 : 0)
                + (strings.get(symbol.nameOffset()) == '_' ? 1 : 0);
    }

    private void cutIntoBlocks() {
        long covered = 0;
        for (int i = 0; i < all.size(); i++) {
            Symbol symbol = all.get(i);
            if (symbol.start() < covered) continue;
            long end = symbol.end();
            if (end == symbol.start()) {
                // What follows an exported symbol of unknown size may be any static function.
                if (!complete) continue;
                int next = i;
                while (next < all.size() && all.get(next).start() == symbol.start()) next++;
                end = next < all.size() ? all.get(next).start() : Long.MAX_VALUE;
            }
            covered = Math.min(end, sectionAround(symbol.start()).end());
            blocks.add(
                    covered == symbol.end()
                            ? symbol
                            : new Symbol(
                                    symbol.start(),
                                    covered,
                                    symbol.nameOffset(),
                                    symbol.file(),
                                    symbol.local(),
                                    symbol.resolver()));
        }
    }

    private Span sectionAround(long address) {
        Long start = sectionEdges.floor(address);
        Long end = sectionEdges.higher(address);
        return new Span(start == null ? Long.MIN_VALUE : start, end == null ? Long.MAX_VALUE : end);
    }

    /** False where only exported functions are named. */
    boolean isComplete() {
        return complete;
    }

    /** Aliases included, by address. */
    List<Symbol> all() {
        return all;
    }

    Optional<Symbol> at(long address) {
        int index = lastStartingBy(address);
        return index >= 0 && address < blocks.get(index).end() ? Optional.of(blocks.get(index)) : Optional.empty();
    }

    /** The symbol's code, or else the gap between the symbols of a section. */
    Span blockAround(long address) {
        int index = lastStartingBy(address);
        long gapStart = index < 0 ? Long.MIN_VALUE : blocks.get(index).end();
        if (address < gapStart) return new Span(blocks.get(index).start(), gapStart);
        long gapEnd = index + 1 < blocks.size() ? blocks.get(index + 1).start() : Long.MAX_VALUE;
        return new Span(gapStart, gapEnd).within(sectionAround(address));
    }

    private int lastStartingBy(long address) {
        int low = 0;
        for (int high = blocks.size(); low < high; ) {
            int middle = (low + high) >>> 1;
            if (blocks.get(middle).start() <= address) low = middle + 1;
            else high = middle;
        }
        return low - 1;
    }

    /** As the linker knows it, without a version. */
    String nameOf(Symbol symbol) {
        String name = string(symbol.nameOffset());
        int version = name.indexOf('@');
        return version > 0 ? name.substring(0, version) : name;
    }

    /** Whether more than one function, clones aside, has this linker name. */
    boolean isAmbiguous(String name) {
        List<Symbol> namesakes = namesakes(name);
        long originals = namesakes.stream()
                .filter(symbol -> !Demangler.isClone(nameOf(symbol)))
                .map(Symbol::start)
                .distinct()
                .count();
        long files = namesakes.stream()
                .map(Symbol::file)
                .filter(file -> !file.isEmpty())
                .distinct()
                .count();
        return originals > 1 || files > 1;
    }

    private List<Symbol> namesakes(String name) {
        if (byStem.length != all.size()) {
            byStem = new long[all.size()];
            Arrays.setAll(byStem, i -> stemKey(strings, all.get(i).nameOffset()) | i);
            Arrays.sort(byStem);
        }
        long key = stemKey(ByteBuffer.wrap(name.getBytes(UTF_8)), 0);
        int found = Arrays.binarySearch(byStem, key);
        List<Symbol> namesakes = new ArrayList<>();
        for (int i = found < 0 ? -found - 1 : found; i < byStem.length && byStem[i] >> 32 == key >> 32; i++) {
            Symbol symbol = all.get((int) byStem[i]);
            if (Demangler.withoutClone(nameOf(symbol)).equals(name)) namesakes.add(symbol);
        }
        return namesakes;
    }

    /** In the upper half, a hash of the name up to any suffix. */
    private static long stemKey(ByteBuffer text, int start) {
        int hash = 0;
        for (int at = start; at < text.limit(); at++) {
            byte next = text.get(at);
            if (next == 0 || next == '.' || next == '@') break;
            hash = 31 * hash + next;
        }
        return (long) hash << 32;
    }

    private String string(int offset) {
        int end = offset;
        while (end < strings.limit() && strings.get(end) != 0) end++;
        byte[] bytes = new byte[end - offset];
        strings.get(offset, bytes);
        return new String(bytes, UTF_8);
    }
}
