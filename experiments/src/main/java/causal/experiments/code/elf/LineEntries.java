package causal.experiments.code.elf;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Finds one address for each copy of a line. */
final class LineEntries {
    /** A row that begins a statement on the line, and follows another line of its frame. */
    private record Start(long address, int column, Frame frame) {}

    private final ModuleFiles files;
    private final DebugInfo debug;
    private final String suffix;
    private final int number;

    LineEntries(ModuleFiles files, DebugInfo debug, SourceLine wanted) {
        this.files = files;
        this.debug = debug;
        suffix =
                Path.of(wanted.file().replace('\0', ' ')).normalize().toString().replaceFirst("^(\\.\\./)+", "");
        number = wanted.number();
    }

    List<Long> find() {
        List<Long> entries = new ArrayList<>();
        try {
            if (!debug.mayMention(suffix.substring(suffix.lastIndexOf('/') + 1))) return entries;
            Set<Span> blocks = new LinkedHashSet<>();
            List<Unit> units = new ArrayList<>();
            debug.anyRow(
                    this::isFile,
                    row -> {
                        if (row.number() == number) blocks.add(files.symbols().blockAround(row.address()));
                        return false;
                    },
                    units::add);
            for (Span block : blocks) {
                for (DebugInfo.Cover cover : debug.coversOf(block)) entries.addAll(entriesIn(cover));
            }
            if (entries.isEmpty()) units.forEach(unit -> addInlinedCalls(unit, entries));
        } catch (Unreadable e) {
            debug.noteDamage(e);
        }
        return entries;
    }

    /** For a line that has no code but the first call that it inlines. */
    private void addInlinedCalls(Unit unit, List<Long> entries) {
        List<Die> calls = new ArrayList<>();
        unit.forEachFunction(copy -> {
            if (copy.number(Dw.AT_CALL_LINE) == number
                    && isFile(
                            debug.lineOf(copy, Dw.AT_CALL_FILE, Dw.AT_CALL_LINE).file())
                    && debug.isCode(copy.entry())) calls.add(copy);
        });
        long first = calls.stream()
                .mapToLong(call -> call.number(Dw.AT_CALL_COLUMN))
                .min()
                .orElse(0);
        calls.stream()
                .filter(call -> call.number(Dw.AT_CALL_COLUMN) == first)
                .forEach(call -> entries.add(debug.entryOf(call)));
    }

    private boolean isFile(String file) {
        return file.equals(suffix) || file.endsWith("/" + suffix);
    }

    private List<Long> entriesIn(DebugInfo.Cover cover) {
        Overlay<Frame> frames = new Overlay<>(Frame.NAMELESS);
        files.functions(debug).paintFrames(cover, frames);
        LineTable table = debug.linesOf(cover.unit().root());
        DroppedCode dropped = files.functions(debug).droppedOver(cover);
        List<Start> starts = new ArrayList<>();
        List<Start> others = new ArrayList<>();
        Map<Frame, Boolean> onTheLine = new HashMap<>();
        boolean marksStatements = false;
        boolean lastWanted = false;
        boolean gcc = cover.unit().content().text(Dw.AT_PRODUCER).startsWith("GNU");
        for (int i = table.firstAfter(cover.span().start() - 1); i < table.size(); i++) {
            LineTable.Row row = table.row(i);
            if (!cover.span().contains(row.address())) break;
            if (row.endsCode() || dropped.owns(row, row.address(), frames)) continue;
            Frame frame = frames.at(row.address());
            boolean wanted = row.number() == number && isFile(row.file());
            if (!row.beginsStatement()) {
                marksStatements = true;
                if (wanted) others.add(new Start(row.address(), row.column(), frame));
            } else {
                // gcc marks each statement of a macro, and a mark without code lands in the frame that follows.
                boolean continues = Boolean.TRUE.equals(onTheLine.put(frame, wanted)) || (gcc && lastWanted);
                lastWanted = wanted;
                if (wanted && !continues) starts.add(new Start(row.address(), row.column(), frame));
            }
        }
        if (marksStatements && gcc) return everyMark(starts);
        return firstOfEachFrame(starts.isEmpty() ? others : starts);
    }

    /** Optimising gcc marks each copy of a statement, in unrolled and duplicated code too. The line's first counts. */
    private static List<Long> everyMark(List<Start> starts) {
        int first = starts.stream().mapToInt(Start::column).min().orElse(0);
        return starts.stream()
                .filter(start -> start.column() == first)
                .map(Start::address)
                .toList();
    }

    /** Elsewhere a row marks every return to the line, so only the lowest address is sure to be a beginning. */
    private static List<Long> firstOfEachFrame(List<Start> starts) {
        Set<Frame> seen = new HashSet<>();
        return starts.stream()
                .filter(start -> seen.add(start.frame()))
                .map(Start::address)
                .toList();
    }
}
