package causal.experiments.code.elf;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** A module's DWARF: which unit describes which code. Only the units' roots are read until more is asked for. */
final class DebugInfo implements AutoCloseable {
    private static final int ROWS_KEPT = 250_000;

    /** Code that one unit describes. */
    record Cover(Span span, Unit unit) {}

    private final ElfFile module;
    private final ElfFile file;
    private final Dwarf dwarf;
    private final Consumer<String> notes;
    private final Map<Long, Unit> units = new LinkedHashMap<>();
    private final TreeMap<Long, Cover> covers = new TreeMap<>();
    private final Map<Long, Unit> unitsBySplitId = new HashMap<>();
    private final Map<Long, LineTable> sharedFileLists = new HashMap<>();
    private final LineTables lineTables;
    private final long bytes;

    /** Reads {@code file}, which is the module or its debug file, and which stays the caller's to close. */
    DebugInfo(ElfFile module, ElfFile file, DebugFiles debugFiles, Consumer<String> notes) {
        this.module = module;
        this.file = file;
        this.notes = notes;
        dwarf = Dwarf.open(file, debugFiles);
        lineTables = new LineTables(dwarf, ROWS_KEPT);
        bytes = file.section(".debug_info").map(ElfFile.Section::size).orElse(0L);
        // The roots' own ranges serve as the index, because clang writes no .debug_aranges.
        for (Die root : dwarf.unitRoots(this::noteDamage)) {
            Unit unit = new Unit(this, root);
            units.put(root.unitId(), unit);
            try {
                for (Span span : codeOf(root)) covers.putIfAbsent(span.start(), new Cover(span, unit));
            } catch (Unreadable e) {
                noteDamage(e);
            }
        }
    }

    /** Whether reading all of it takes only some tens of milliseconds. */
    boolean isSmall() {
        return bytes < 400_000 && units.values().stream().filter(Unit::isSplit).count() < 10;
    }

    Path folder() {
        return DebugFiles.realPath(file.self()).resolveSibling("");
    }

    List<Cover> coversOf(Span span) {
        List<Cover> found = new ArrayList<>();
        Long before = covers.floorKey(span.start());
        long done = span.start();
        for (Cover cover :
                covers.subMap(before == null ? done : before, span.end()).values()) {
            Span fresh = cover.span().within(new Span(done, span.end()));
            if (fresh.isEmpty()) continue;
            found.add(new Cover(fresh, cover.unit()));
            done = fresh.end();
        }
        if (found.isEmpty()) {
            // Strict DWARF 2 cannot give a root more than one range.
            dwarf.indexedRootAt(span.start())
                    .map(root -> units.get(root.unitId()))
                    .ifPresent(unit -> found.add(new Cover(span, unit)));
        }
        return found;
    }

    /** The entry's ranges, without those of code that the linker dropped. */
    List<Span> codeOf(Die die) {
        List<Span> ranges = die.ranges();
        ranges.removeIf(span -> span.isEmpty() || !isCode(span.start()));
        return ranges;
    }

    /** Where a copy of a function is entered. clang gives no entry, and may start a copy at the padding before a loop. */
    long entryOf(Die copy) {
        long entry = copy.entry();
        if (!isCode(entry) || copy.tag() != Dw.TAG_INLINED_SUBROUTINE || copy.has(Dw.AT_ENTRY_PC)) return entry;
        LineTable lines = linesOf(copy);
        long end = copy.ranges().get(0).end();
        for (int i = lines.firstAfter(entry - 1);
                i < lines.size() && lines.row(i).address() < end;
                i++) {
            if (lines.row(i).number() > 0 && !lines.row(i).endsCode())
                return lines.row(i).address();
        }
        return entry;
    }

    boolean isCode(long address) {
        return module.isCode(address);
    }

    /** Valid until the next {@link #trim}. */
    LineTable linesOf(Die die) {
        Unit unit = units.getOrDefault(die.unitId(), unitsBySplitId.get(die.unitId()));
        if (unit != null) return lineTables.of(unit);
        return sharedFileLists.computeIfAbsent(die.unitId(), partialUnit -> new LineTable(die.root()));
    }

    void addSplit(Unit unit, Die split) {
        unitsBySplitId.put(split.unitId(), unit);
    }

    /** Bounds the memory of a long run on a large program. */
    void trim() {
        lineTables.trim();
    }

    /** The line that a pair of attributes names, wherever in the chain of declarations they stand. */
    SourceLine lineOf(Die die, int fileAttribute, int lineAttribute) {
        Die holder = die.holderOf(fileAttribute);
        long index = holder.number(fileAttribute);
        if (index < 0) return SourceLine.UNKNOWN;
        return new SourceLine(linesOf(holder).file(index), Math.max(0, (int) die.inheritedNumber(lineAttribute)));
    }

    /** False only if no name of a function or file ends in the text, template arguments aside. */
    boolean mayMention(String text) {
        return dwarf.mentions(text + "\0")
                || dwarf.mentions(text + "<")
                || units.values().stream().anyMatch(Unit::isSplit);
    }

    /** Whether the test holds for a unit with code. Damaged units are passed over. */
    boolean anyUnit(Predicate<Unit> test) {
        for (Unit unit : covers.values().stream().map(Cover::unit).distinct().toList()) {
            try {
                if (test.test(unit)) return true;
            } catch (Unreadable e) {
                noteDamage(e);
            }
        }
        return false;
    }

    /** Gives every row with code in the wanted files to {@code found}, until that returns true. */
    boolean anyRow(Predicate<String> wantedFile, Predicate<LineTable.Row> found) {
        return anyRow(wantedFile, found, unit -> {});
    }

    /** Also reports the units that name a wanted file: a line that only makes an inlined call may have no row. */
    boolean anyRow(Predicate<String> wantedFile, Predicate<LineTable.Row> found, Consumer<Unit> naming) {
        try (LineTables passing = new LineTables(dwarf, ROWS_KEPT / 5)) {
            return anyUnit(unit -> {
                passing.trim();
                LineTable lines = passing.of(unit);
                Set<String> wanted = lines.files().stream().filter(wantedFile).collect(Collectors.toSet());
                if (wanted.isEmpty()) return false;
                naming.accept(unit);
                for (int i = 0; i < lines.size(); i++) {
                    LineTable.Row row = lines.row(i);
                    boolean hasCode = wanted.contains(row.file()) && !row.endsCode() && isCode(row.address());
                    if (hasCode && row.number() > 0 && found.test(row)) return true;
                }
                return false;
            });
        }
    }

    void note(String text) {
        notes.accept(text);
    }

    void noteDamage(Unreadable damage) {
        note(Notes.damaged(damage));
    }

    boolean overwritten() {
        return dwarf.overwritten();
    }

    @Override
    public void close() {
        lineTables.close();
        dwarf.close();
    }
}
