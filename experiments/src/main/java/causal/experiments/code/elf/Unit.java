package causal.experiments.code.elf;

import causal.core.NativePaths;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One compilation unit. Its functions are indexed when the first of them is asked for. */
final class Unit {
    /** A stretch of the code of a function that is not inlined there. */
    record Part(Span span, Die function) {}

    private final DebugInfo debug;
    private final Die root;
    private final TreeMap<Long, Part> parts = new TreeMap<>();
    private final Map<Long, Long> entryByOrigin = new HashMap<>();
    private final List<FileStamp> splitFiles = new ArrayList<>();
    private @Nullable Die content;
    private long droppedReach;
    private boolean indexed;
    private boolean nestedIndexed;

    Unit(DebugInfo debug, Die root) {
        this.debug = debug;
        this.root = root;
    }

    /** The entry in the module's own debug file, which has the line table. */
    Die root() {
        return root;
    }

    /** The parent of its functions: the root, or for split DWARF the root in the .dwo file. */
    Die content() {
        if (content == null) content = isSplit() ? openSplit() : root;
        if (splitFiles.stream().anyMatch(FileStamp::overwritten))
            throw new Unreadable(splitName() + " was overwritten");
        return content;
    }

    boolean isSplit() {
        return root.has(Dw.AT_DWO_NAME) || root.has(Dw.AT_GNU_DWO_NAME);
    }

    private String splitName() {
        return root.text(Dw.AT_DWO_NAME) + root.text(Dw.AT_GNU_DWO_NAME);
    }

    /** libdw maps the file itself and checks its id, so what it will try is only watched here. */
    private Die openSplit() {
        Path beside = debug.folder();
        for (Path folder : List.of(beside, beside.resolve(NativePaths.of(root.text(Dw.AT_COMP_DIR))))) {
            Path file = folder.resolve(NativePaths.of(splitName()));
            if (Files.exists(file)) splitFiles.add(FileStamp.of(file));
        }
        Scratch scratch = root.scratch();
        int status = Libdw.dwarf_cu_info(root.unitId(), 0, 0, 0, scratch.resultDie, 0, 0, 0);
        Die split = new Die(scratch);
        if (status != 0 || split.id() == 0) {
            debug.note("a .dwo file of its split debug information is missing or from another build, so inlined code"
                    + " is not told apart there. Keep the .dwo files where the compiler wrote them.");
            return root;
        }
        debug.addSplit(this, split);
        return split;
    }

    /** The parts of functions that lie in the span, cut to it. */
    List<Part> partsIn(Span span) {
        index(false);
        List<Part> found = indexedPartsIn(span);
        if (found.isEmpty() && !nestedIndexed) {
            index(true);
            found = indexedPartsIn(span);
        }
        return found;
    }

    private List<Part> indexedPartsIn(Span span) {
        Long before = parts.floorKey(span.start());
        return parts.subMap(before == null ? span.start() : before, span.end()).values().stream()
                .map(part -> new Part(part.span().within(span), part.function()))
                .filter(part -> !part.span().isEmpty())
                .toList();
    }

    /** The size of the longest function that the linker dropped. */
    long droppedReach() {
        index(false);
        return droppedReach;
    }

    /** The address of an out-of-line copy of the function; {@code nested} if it is declared inside another. */
    Optional<Long> outOfLine(Die origin, boolean nested) {
        index(nested);
        return Optional.ofNullable(entryByOrigin.get(origin.id()));
    }

    /** Functions inside functions are rare and take a walk through everything, so they are indexed on demand. */
    private void index(boolean nested) {
        Die parent = content();
        if (nested ? nestedIndexed : indexed) return;
        walk(parent, nested, function -> {
            if (function.tag() != Dw.TAG_SUBPROGRAM) return;
            for (Span span : function.ranges()) {
                if (span.start() == 0) droppedReach = Math.max(droppedReach, span.end());
                if (span.isEmpty() || !debug.isCode(span.start())) continue;
                parts.putIfAbsent(span.start(), new Part(span, function));
                entryByOrigin.putIfAbsent(function.origin().id(), span.start());
            }
        });
        indexed = true;
        nestedIndexed |= nested;
    }

    /** Every definition and every inlined copy of a function. */
    void forEachFunction(Consumer<Die> action) {
        walk(content(), true, action);
    }

    private static void walk(Die parent, boolean nested, Consumer<Die> action) {
        boolean rust = parent.number(Dw.AT_LANGUAGE) == Dw.LANG_RUST;
        DieWalk.below(parent, false, (die, tag, inFunction) -> {
            if (tag == Dw.TAG_SUBPROGRAM || tag == Dw.TAG_INLINED_SUBROUTINE) {
                if (tag == Dw.TAG_SUBPROGRAM && die.has(Dw.AT_DECLARATION) && !nested) return null;
                action.accept(die);
                return nested ? Boolean.TRUE : null;
            }
            // The methods of a named C++ class at file level are defined outside it.
            boolean definesMethods = nested && Dw.isClass(tag) && (inFunction || rust || !die.has(Dw.AT_NAME));
            boolean enter = tag == Dw.TAG_NAMESPACE || tag == Dw.TAG_MODULE || Dw.isBlock(tag) || definesMethods;
            return enter ? inFunction : null;
        });
    }
}
