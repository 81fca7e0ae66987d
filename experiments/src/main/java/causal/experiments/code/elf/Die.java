package causal.experiments.code.elf;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One entry of the debug information: a copy of a Dwarf_Die. It is valid while its Dwarf is open. */
final class Die {
    private static final int LONGEST_CHAIN = 16;
    private static final int MOST_RANGES = 1 << 20;

    private final Scratch scratch;
    private final long address;
    private final long unit;
    private long abbreviation;

    /** Takes the entry that the last call left in {@code scratch.resultDie}. */
    Die(Scratch scratch) {
        this.scratch = scratch;
        address = scratch.longAt(scratch.resultDie);
        unit = scratch.longAt(scratch.resultDie + 8);
    }

    /** Its place in memory, which identifies it and grows in the order of the file. */
    long id() {
        return address;
    }

    long unitId() {
        return unit;
    }

    Scratch scratch() {
        return scratch;
    }

    /** A pointer for the next call. */
    long pointer() {
        scratch.put(scratch.die, address);
        scratch.put(scratch.die + 8, unit);
        scratch.put(scratch.die + 16, abbreviation);
        return scratch.die;
    }

    int tag() {
        int tag = Libdw.dwarf_tag(pointer());
        if (tag == 0) throw Unreadable.byLibdw();
        abbreviation = scratch.longAt(scratch.die + 16); // spares libdw the look-up from now on
        return tag;
    }

    Die root() {
        if (Libdw.dwarf_diecu(pointer(), scratch.resultDie, 0, 0) == 0) throw Unreadable.byLibdw();
        return new Die(scratch);
    }

    @Nullable
    Die firstChild() {
        return later(Libdw.dwarf_child(pointer(), scratch.resultDie));
    }

    @Nullable
    Die nextSibling() {
        return later(Libdw.dwarf_siblingof(pointer(), scratch.resultDie));
    }

    private @Nullable Die later(int status) {
        if (status < 0) throw Unreadable.byLibdw();
        if (status > 0) return null;
        Die next = new Die(scratch);
        if (next.address <= address) throw new Unreadable("its entries form a loop");
        return next;
    }

    List<Die> children() {
        List<Die> children = new ArrayList<>();
        for (Die child = firstChild(); child != null; child = child.nextSibling()) children.add(child);
        return children;
    }

    boolean has(int attribute) {
        return Libdw.dwarf_attr(pointer(), attribute, scratch.attribute) != 0;
    }

    /** Empty if absent. */
    String text(int attribute) {
        return has(attribute) ? Libdw.text(Libdw.dwarf_formstring(scratch.attribute)) : "";
    }

    /** -1 if absent. */
    long number(int attribute) {
        boolean present = has(attribute) && Libdw.dwarf_formudata(scratch.attribute, scratch.first) == 0;
        return present ? scratch.longAt(scratch.first) : -1;
    }

    @Nullable
    Die reference(int attribute) {
        if (!has(attribute)) return null;
        if (Libdw.dwarf_formref_die(scratch.attribute, scratch.resultDie) == 0) throw Unreadable.byLibdw();
        return new Die(scratch);
    }

    /** The entry that all copies of this function share. */
    Die origin() {
        Die origin = this;
        for (int step = 0; step < LONGEST_CHAIN; step++) {
            Die next = origin.reference(Dw.AT_ABSTRACT_ORIGIN);
            if (next == null) break;
            origin = next;
        }
        return origin;
    }

    /** The first that has the attribute, among this entry and those that it completes; else the last of them. */
    Die holderOf(int attribute) {
        Die holder = this;
        for (int step = 0; step < LONGEST_CHAIN && !holder.has(attribute); step++) {
            Die next = holder.reference(Dw.AT_ABSTRACT_ORIGIN);
            if (next == null) next = holder.reference(Dw.AT_SPECIFICATION);
            if (next == null) break;
            holder = next;
        }
        return holder;
    }

    String inheritedText(int attribute) {
        return holderOf(attribute).text(attribute);
    }

    long inheritedNumber(int attribute) {
        return holderOf(attribute).number(attribute);
    }

    /** Its code, in the order given, empty ranges included. */
    List<Span> ranges() {
        List<Span> ranges = new ArrayList<>(2);
        long next = 0;
        scratch.put(scratch.first, 0);
        while ((next = Libdw.dwarf_ranges(pointer(), next, scratch.first, scratch.second, scratch.third)) > 0) {
            ranges.add(new Span(scratch.longAt(scratch.second), scratch.longAt(scratch.third)));
            if (ranges.size() > MOST_RANGES) throw new Unreadable("a list of addresses has no end");
        }
        if (next < 0) throw Unreadable.byLibdw();
        return ranges;
    }

    /** Where this copy of a function is entered; 0 if it has no code. */
    long entry() {
        if (has(Dw.AT_ENTRY_PC) && Libdw.dwarf_formaddr(scratch.attribute, scratch.first) == 0) {
            return scratch.longAt(scratch.first);
        }
        List<Span> ranges = ranges();
        return ranges.isEmpty() ? 0 : ranges.get(0).start() + Math.max(0, number(Dw.AT_ENTRY_PC));
    }
}
