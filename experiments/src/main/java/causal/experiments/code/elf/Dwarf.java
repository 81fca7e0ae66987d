package causal.experiments.code.elf;

import causal.core.NativeText;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** libdw's view of one file, with the file that dwz made it share. Closing it frees all that libdw decoded. */
final class Dwarf implements AutoCloseable {
    private static final List<String> STRING_SECTIONS = List.of(".debug_str", ".debug_line_str");

    private final Scratch scratch = new Scratch();
    private final ElfFile file;
    private final long handle;
    private @Nullable Dwarf shared;
    private boolean ownsShared;

    private Dwarf(ElfFile file) {
        this.file = file;
        handle = Libdw.dwarf_begin_elf(file.handle(), 0, 0);
        if (handle == 0) throw Unreadable.byLibdw();
    }

    static Dwarf open(ElfFile file, DebugFiles debugFiles) {
        Dwarf dwarf = new Dwarf(file);
        try {
            dwarf.checkStrings();
            dwarf.attachShared(debugFiles);
            return dwarf;
        } catch (Unreadable e) {
            dwarf.close();
            throw e;
        }
    }

    /** Another view of the same files, for work whose decoded tables are not worth keeping. */
    Dwarf temporary() {
        Dwarf copy = new Dwarf(file);
        if (shared != null) Libdw.dwarf_setalt(copy.handle, shared.handle);
        return copy;
    }

    /** libdw would read past the end of an unterminated string. */
    private void checkStrings() {
        for (String name : STRING_SECTIONS) {
            ByteBuffer strings = file.section(name).map(file::bytesOf).orElse(ByteBuffer.allocate(0));
            if (strings.limit() > 0 && strings.limit() < Integer.MAX_VALUE && strings.get(strings.limit() - 1) != 0) {
                throw new Unreadable("its section " + name + " is damaged");
            }
        }
    }

    /** libdw would take any file of the right name, so it is given one that is checked. */
    private void attachShared(DebugFiles debugFiles) {
        long idLength = Libdw.dwelf_dwarf_gnu_debugaltlink(handle, scratch.first, scratch.second);
        if (idLength == 0) return;
        if (idLength < 0) throw Unreadable.byLibdw();
        String name = Libdw.text(scratch.longAt(scratch.first));
        ElfFile found = debugFiles
                .shared(file, name, ElfFile.hex(scratch.longAt(scratch.second), idLength))
                .orElseThrow(() -> new Unreadable("its shared part " + name + " is missing or from another build"));
        try {
            shared = new Dwarf(found);
        } catch (Unreadable e) {
            found.close();
            throw e;
        }
        ownsShared = true;
        shared.checkStrings();
        Libdw.dwarf_setalt(handle, shared.handle);
    }

    /** The roots of the compilation units, as far as they can be read. */
    List<Die> unitRoots(Consumer<Unreadable> damage) {
        List<Die> roots = new ArrayList<>();
        long unit = 0;
        int status;
        while ((status = Libdw.dwarf_get_units(handle, unit, scratch.first, 0, 0, scratch.resultDie, 0)) == 0) {
            unit = scratch.longAt(scratch.first);
            Die root = new Die(scratch);
            try {
                if (root.id() == 0) throw new Unreadable("a unit has an unknown version");
                int tag = root.tag();
                if (tag == Dw.TAG_COMPILE_UNIT || tag == Dw.TAG_SKELETON_UNIT) roots.add(root);
            } catch (Unreadable e) {
                damage.accept(e);
            }
        }
        if (status < 0) damage.accept(Unreadable.byLibdw());
        return roots;
    }

    /** The unit that .debug_aranges gives for the address. */
    Optional<Die> indexedRootAt(long address) {
        boolean found = Libdw.dwarf_addrdie(handle, address, scratch.resultDie) != 0;
        return found ? Optional.of(new Die(scratch)) : Optional.empty();
    }

    /** This view's copy of an entry of another view. */
    Die sameAs(Die die) {
        long offset = Libdw.dwarf_dieoffset(die.pointer());
        if (Libdw.dwarf_offdie(handle, offset, scratch.resultDie) == 0) throw Unreadable.byLibdw();
        return new Die(scratch);
    }

    /** Whether the text occurs in any section that can hold names, .dwo files aside. */
    boolean mentions(String text) {
        byte[] needle = NativeText.bytes(text);
        for (String name : List.of(".debug_str", ".debug_line_str", ".debug_line", ".debug_info")) {
            Span at = file.section(name).map(file::memoryOf).orElse(new Span(0, 0));
            if (!at.isEmpty() && Libdw.memmem(at.start(), at.end() - at.start(), needle, needle.length) != 0)
                return true;
        }
        return shared != null && shared.mentions(text);
    }

    boolean overwritten() {
        return file.overwritten() || (shared != null && shared.overwritten());
    }

    @Override
    public void close() {
        Libdw.dwarf_end(handle);
        if (shared != null && ownsShared) {
            shared.close();
            shared.file.close();
        }
    }
}
