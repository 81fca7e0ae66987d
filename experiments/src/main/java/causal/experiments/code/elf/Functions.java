package causal.experiments.code.elf;

import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;

/** Names the functions of a module's DWARF, and finds which of them is inlined where. */
final class Functions {
    private final DebugInfo debug;
    private final SymbolTable symbols;
    private final DeclaredNames declaredNames = new DeclaredNames();
    private final Map<Long, SourceFunction> byOrigin = new HashMap<>();
    private final Map<Unit, DroppedCode> droppedByUnit = new HashMap<>();

    Functions(DebugInfo debug, SymbolTable symbols) {
        this.debug = debug;
        this.symbols = symbols;
    }

    /** Paints each copy of a function over the copy that it is inlined into. */
    void paintFrames(DebugInfo.Cover cover, Overlay<Frame> frames) {
        Unit unit = cover.unit();
        for (Unit.Part part : unit.partsIn(cover.span())) {
            SourceFunction function = of(part.function(), unit);
            Frame outer = function.name().isEmpty() ? frames.at(part.span().start()) : new Frame(function);
            frames.paint(part.span(), outer);
            DieWalk.below(part.function(), outer, (die, tag, caller) -> {
                if (tag != Dw.TAG_INLINED_SUBROUTINE) return Dw.isBlock(tag) ? caller : null;
                var spans = die.ranges();
                spans.replaceAll(span -> span.within(part.span()));
                spans.removeIf(Span::isEmpty);
                if (spans.isEmpty()) return null;
                Frame inlined = inlined(die, unit, caller);
                spans.forEach(span -> frames.paint(span, inlined));
                return inlined;
            });
        }
    }

    /** What may be mixed into the rows of this code. */
    DroppedCode droppedOver(DebugInfo.Cover cover) {
        Unit unit = cover.unit();
        if (unit.droppedReach() < cover.span().start()) return DroppedCode.NONE;
        return droppedByUnit.computeIfAbsent(unit, this::droppedCode);
    }

    private DroppedCode droppedCode(Unit unit) {
        Map<String, NavigableSet<Integer>> starts = new HashMap<>();
        unit.forEachFunction(copy -> {
            if (copy.ranges().isEmpty() || declaredNames.isNested(copy)) return;
            SourceLine declared = of(copy, unit).declared();
            starts.computeIfAbsent(declared.file(), file -> new TreeSet<>()).add(declared.number());
        });
        return new DroppedCode(unit.droppedReach(), starts);
    }

    private Frame inlined(Die copy, Unit unit, Frame caller) {
        SourceFunction function = of(copy, unit);
        if (function.equals(caller.function) && isSplitOffPart(copy)) return caller;
        return new Frame(function, caller, debug.lineOf(copy, Dw.AT_CALL_FILE, Dw.AT_CALL_LINE));
    }

    /** gcc describes the tail that it split off a function, and inlined again, as called from the declaration. */
    boolean isSplitOffPart(Die copy) {
        long line = copy.number(Dw.AT_CALL_LINE);
        return line > 0
                && line == copy.inheritedNumber(Dw.AT_DECL_LINE)
                && copy.number(Dw.AT_CALL_COLUMN) == copy.inheritedNumber(Dw.AT_DECL_COLUMN)
                && debug.lineOf(copy, Dw.AT_CALL_FILE, Dw.AT_CALL_LINE)
                        .equals(debug.lineOf(copy, Dw.AT_DECL_FILE, Dw.AT_DECL_LINE));
    }

    SourceFunction of(Die copy, Unit unit) {
        Die origin = copy.origin();
        return byOrigin.computeIfAbsent(origin.id(), id -> describe(origin, unit));
    }

    private SourceFunction describe(Die origin, Unit unit) {
        boolean local = !origin.holderOf(Dw.AT_EXTERNAL).has(Dw.AT_EXTERNAL);
        String linkerName = linkerName(origin, unit);
        SourceLine declared = debug.lineOf(origin, Dw.AT_DECL_FILE, Dw.AT_DECL_LINE);
        return new SourceFunction(name(origin, unit, linkerName), linkerName, declared, declared.file(), local);
    }

    /** The name alone, which needs no line table. */
    String nameOf(Die copy, Unit unit) {
        Die origin = copy.origin();
        return name(origin, unit, linkerName(origin, unit));
    }

    private String linkerName(Die origin, Unit unit) {
        String name = origin.inheritedText(Dw.AT_LINKAGE_NAME);
        if (name.isEmpty()) name = origin.inheritedText(Dw.AT_MIPS_LINKAGE_NAME);
        if (name.isEmpty() && Dw.isCxx(language(origin, unit))) {
            // gcc leaves the mangled name out for a function that is not exported.
            name = unit.outOfLine(origin, declaredNames.isNested(origin))
                    .flatMap(symbols::at)
                    .map(symbols::nameOf)
                    .orElse("");
        }
        return Demangler.withoutClone(name);
    }

    private String name(Die origin, Unit unit, String linkerName) {
        String demangled = Demangler.demangle(linkerName);
        if (!demangled.equals(linkerName)) return demangled;
        String plain = origin.inheritedText(Dw.AT_NAME);
        if (plain.isEmpty()) return linkerName;
        long language = language(origin, unit);
        boolean mangled = Demangler.isMangled(linkerName);
        if (language == Dw.LANG_RUST && mangled) return declaredNames.qualified(origin);
        if (Dw.isCxx(language) && (mangled || (linkerName.isEmpty() && !declaredNames.hasCLinkage(origin)))) {
            return declaredNames.withParameters(origin);
        }
        return Demangler.demangle(plain);
    }

    /** After LTO a function keeps the language of its own unit; the units that dwz makes have none. */
    private static long language(Die origin, Unit unit) {
        return Optional.of(origin.root().number(Dw.AT_LANGUAGE))
                .filter(language -> language > 0)
                .orElseGet(() -> unit.content().number(Dw.AT_LANGUAGE));
    }
}
