package causal.experiments.code.elf;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/** What a module loads, as bytes, and where its unwind table says that functions lie. Valid while the file is open. */
public final class MachineCode {
    private static final int DT_TEXTREL = 22;
    private static final int SHT_RELA = 4;
    /** Version 1, and the encodings that every linker uses for the table's pointer, its count and its entries. */
    private static final int USUAL_INDEX = 0x3b031b01;

    public record Section(String name, long start, ByteBuffer bytes, boolean isCode) {
        public long end() {
            return start + bytes.limit();
        }

        public boolean holds(long address, int length) {
            return address >= start && address <= end() - length;
        }

        public int intAt(long address) {
            return bytes.getInt((int) (address - start));
        }
    }

    private final SymbolTable symbols;
    private final boolean isPositionIndependent;
    private final NavigableMap<Long, Section> sections = new TreeMap<>();
    private final NavigableMap<Long, Long> functions = new TreeMap<>();
    private final Map<Long, Integer> symbolsBySlot = new HashMap<>();

    MachineCode(ElfFile file, SymbolTable symbols) {
        this.symbols = symbols;
        isPositionIndependent = file.isPositionIndependent();
        for (ElfFile.Section each : file.loaded()) {
            long start = each.addresses().start();
            var section = new Section(each.name(), start, file.bytesOf(each), file.isCode(start));
            if (section.end() > start) sections.put(start, section);
            if (each.type() == SHT_RELA) readRelocations(section.bytes());
        }
        section(".eh_frame_hdr").ifPresent(index -> section(".eh_frame").ifPresent(all -> readFunctions(index, all)));
    }

    private void readRelocations(ByteBuffer table) {
        for (int at = 0; at <= table.limit() - 24; at += 24) { // Elf64_Rela
            if (table.getInt(at + 12) > 0) symbolsBySlot.put(table.getLong(at), table.getInt(at + 12));
        }
    }

    /** A description is believed if its start, read in the usual encoding, is the one that the index gives. */
    private void readFunctions(Section index, Section descriptions) {
        if (!index.holds(index.start(), 4) || index.intAt(index.start()) != USUAL_INDEX) return;
        for (long at = index.start() + 12; index.holds(at, 8); at += 8) {
            long start = index.start() + index.intAt(at);
            long range = index.start() + index.intAt(at + 4) + 8;
            if (!descriptions.holds(range, 8) || range + descriptions.intAt(range) != start) continue;
            int length = descriptions.intAt(range + 4);
            if (length > 0 && codeAt(start).filter(s -> s.holds(start, length)).isPresent())
                functions.put(start, start + length);
        }
    }

    public boolean isPositionIndependent() {
        return isPositionIndependent;
    }

    public Collection<Section> sections() {
        return sections.values();
    }

    public Optional<Section> section(String name) {
        return sections().stream().filter(each -> each.name().equals(name)).findFirst();
    }

    public Optional<Section> sectionAt(long address) {
        return Optional.ofNullable(sections.floorEntry(address))
                .map(Map.Entry::getValue)
                .filter(section -> section.holds(address, 1));
    }

    public Optional<Section> codeAt(long address) {
        return sectionAt(address).filter(Section::isCode);
    }

    /** The end of each function, or of its hot or cold part, by its start. Stripped files have them too. */
    public NavigableMap<Long, Long> functions() {
        return functions;
    }

    public Optional<Map.Entry<Long, Long>> functionAt(long address) {
        return Optional.ofNullable(functions.floorEntry(address)).filter(function -> address < function.getValue());
    }

    /** The addresses that have a function's name. */
    public List<Long> symbolStarts() {
        var starts = new ArrayList<Long>();
        symbols.all().forEach(symbol -> starts.add(symbol.start()));
        return starts;
    }

    public boolean definesAnyOf(Collection<String> functionNames) {
        return symbols.all().stream().anyMatch(symbol -> functionNames.contains(symbols.nameOf(symbol)));
    }

    /** Whether the loader writes into the code. */
    public boolean hasTextRelocations() {
        ByteBuffer entries = bytesOf(".dynamic");
        for (int at = 0; at <= entries.limit() - 16; at += 16) {
            if (entries.getLong(at) == DT_TEXTREL) return true;
        }
        return false;
    }

    /** The symbol whose address the loader puts into this slot; empty if there is none. */
    public String importAt(long slot) {
        ByteBuffer table = bytesOf(".dynsym");
        ByteBuffer names = bytesOf(".dynstr");
        long at = 24L * symbolsBySlot.getOrDefault(slot, 0);
        int start = at + 24 <= table.limit() ? table.getInt((int) at) : -1;
        if (start < 0 || start >= names.limit()) return "";
        int end = start;
        while (end < names.limit() && names.get(end) != 0) end++;
        return UTF_8.decode(names.slice(start, end - start)).toString();
    }

    private ByteBuffer bytesOf(String name) {
        return section(name).map(Section::bytes).orElse(ByteBuffer.allocate(0));
    }
}
