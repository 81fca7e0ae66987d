package causal.experiments.code.elf;

import causal.core.Location;
import causal.core.LocationInfo;
import causal.experiments.code.go.FunctionTable;
import causal.experiments.code.go.GoFunction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Joins a module's symbols, inlined calls and lines with the scope, one block at a time. */
final class Blocks {
    private final ModuleFiles files;
    private final Scope scope;
    private final Namesakes namesakes;
    private final Map<SourceFunction, LocationInfo> functionInfos = new HashMap<>();
    private final Map<SourceLine, LocationInfo> lineInfos = new HashMap<>();
    private @Nullable GoBlocks goBlocks;

    Blocks(ModuleFiles files, Scope scope) {
        this.files = files;
        this.scope = scope;
        namesakes = new Namesakes(files, scope.register());
    }

    /** One range that has the symbol's name, if any, and nothing in scope. */
    CodeBlock outOfScope(long address) {
        return files.withGo(table -> table.at(address)
                        .map(function -> named(new Span(function.entry(), function.end()), List.of(function.name()))))
                .orElseGet(() -> named(spanAround(address), files.isUsable() ? symbolFrame(address).names : List.of()));
    }

    private static CodeBlock named(Span span, List<String> names) {
        return new CodeBlock(
                span.start(),
                span.end(),
                List.of(new CodeBlock.Range(span.start(), span.end(), names, null, null, null)));
    }

    CodeBlock inScope(long address) {
        if (!files.isUsable()) return outOfScope(address);
        return files.withGo(table -> table.at(address).map(function -> inGo(table, function)))
                .orElseGet(() -> inNativeCode(address));
    }

    private CodeBlock inGo(FunctionTable table, GoFunction function) {
        var span = new Span(function.entry(), function.end());
        return go(table)
                .collectorAt(function)
                .orElseGet(() ->
                        new CodeBlock(span.start(), span.end(), ranges(go(table).mapOf(function), span)));
    }

    private GoBlocks go(FunctionTable table) {
        if (goBlocks == null) goBlocks = new GoBlocks(table, scope);
        return goBlocks;
    }

    private Span spanAround(long address) {
        Span span = files.symbols().blockAround(address);
        return files.withGo(table -> Optional.of(go(table).apartFromGo(span, address)))
                .orElse(span);
    }

    private CodeBlock inNativeCode(long address) {
        Span span = spanAround(address);
        Frame symbol = symbolFrame(address);
        BlockMap map = new BlockMap(span, symbol);
        Optional<DebugInfo> debug = files.debug();
        if (debug.isPresent()) {
            try {
                map = BlockMap.read(span, symbol, debug.get(), files.functions(debug.get()));
            } catch (Unreadable e) {
                debug.get().noteDamage(e);
            }
        }
        // Every file in Go that uses libc has some C of the runtime's, and often no lines for it.
        if (goBlocks != null && !map.hasLines()) return outOfScope(address);
        if (debug.isEmpty()) noteMissingNames();
        return new CodeBlock(span.start(), span.end(), ranges(map, span));
    }

    private void noteMissingNames() {
        if (files.symbols().all().isEmpty()) files.note(Notes.NO_SYMBOLS);
        else {
            if (scope.byLine()) files.note(Notes.NO_LINES);
            if (!files.symbols().isComplete()) files.note(Notes.ONLY_EXPORTED);
        }
    }

    private Frame symbolFrame(long address) {
        SymbolTable symbols = files.symbols();
        return symbols.at(address)
                .map(symbol -> {
                    String name = Demangler.withoutClone(symbols.nameOf(symbol));
                    // A clone is local even where its function is exported.
                    boolean local = symbol.local() && symbols.isAmbiguous(name);
                    return new Frame(new SourceFunction(
                            Demangler.demangle(name), name, SourceLine.UNKNOWN, local ? symbol.file() : "", local));
                })
                .orElse(Frame.NAMELESS);
    }

    private record Place(Frame frame, SourceLine line) {}

    private List<CodeBlock.Range> ranges(BlockMap map, Span span) {
        List<CodeBlock.Range> ranges = new ArrayList<>();
        Map<Frame, SourceLine> lastLines = new HashMap<>();
        Map<Place, CodeBlock.Range> meanings = new HashMap<>();
        for (Overlay.Piece<Frame> framed : map.frames().pieces(span)) {
            Frame frame = framed.value();
            for (Overlay.Piece<SourceLine> lined : map.lines().pieces(framed.span())) {
                SourceLine line = lined.value();
                if (belongsTo(frame, line)) lastLines.put(frame, line);
                else if (map.hasLines()) line = lastLines.getOrDefault(frame, frame.function.declared());
                append(ranges, lined.span(), meanings.computeIfAbsent(new Place(frame, line), this::meaning));
            }
        }
        return List.copyOf(ranges);
    }

    /** Neither line 0 nor a library's line that the compiler moved out of its inlined call says anything. */
    private boolean belongsTo(Frame frame, SourceLine line) {
        SourceLine declared = frame.function.declared();
        boolean stray =
                declared.isKnown() && scope.isSystemSource(line.file()) && !scope.isSystemSource(declared.file());
        return line.isKnown() && !stray;
    }

    /** A range without addresses that describes the innermost frame in scope. */
    private CodeBlock.Range meaning(Place place) {
        List<String> names = place.frame().names;
        Place inner = innermostInScope(place);
        if (inner == null || !scope.isLocation(inner.frame()))
            return new CodeBlock.Range(0, 0, names, null, null, null);
        if (scope.byLine() && !inner.line().isKnown() && files.debug().isPresent() && !isMain(inner)) {
            files.note(Notes.SOME_WITHOUT_LINES);
        }
        LocationInfo inlinedAt = lineInfo(innermostInScope(callerOf(inner)));
        return new CodeBlock.Range(0, 0, names, functionInfo(inner.frame().function), lineInfo(inner), inlinedAt);
    }

    /** rustc writes a main of its own, without lines. */
    private static boolean isMain(Place place) {
        return place.frame().function.name().equals("main");
    }

    private @Nullable Place innermostInScope(@Nullable Place from) {
        Place place = from;
        while (place != null && !scope.takes(place.frame(), place.line())) place = callerOf(place);
        return place;
    }

    private static @Nullable Place callerOf(Place place) {
        Frame caller = place.frame().caller;
        if (caller == null) return null;
        SourceLine call = place.frame().calledAt;
        return new Place(caller, call.isKnown() ? call : caller.function.declared());
    }

    private LocationInfo functionInfo(SourceFunction function) {
        return functionInfos.computeIfAbsent(
                function, f -> info(Location.function(namesakes.locationName(f)), f.declared(), f));
    }

    private @Nullable LocationInfo lineInfo(@Nullable Place place) {
        if (place == null || !place.line().isKnown()) return null;
        return lineInfos.computeIfAbsent(
                place.line(), line -> info(Location.line(line.file(), line.number()), line, place.frame().function));
    }

    private LocationInfo info(Location location, SourceLine line, SourceFunction function) {
        return new LocationInfo(location, line.file(), line.number(), function.name(), files.path(), "");
    }

    private static void append(List<CodeBlock.Range> ranges, Span span, CodeBlock.Range meaning) {
        long start = span.start();
        if (!ranges.isEmpty() && meansTheSame(ranges.get(ranges.size() - 1), meaning)) {
            start = ranges.remove(ranges.size() - 1).start();
        }
        ranges.add(new CodeBlock.Range(
                start, span.end(), meaning.frames(), meaning.function(), meaning.line(), meaning.inlinedAt()));
    }

    private static boolean meansTheSame(CodeBlock.Range a, CodeBlock.Range b) {
        return Objects.equals(a.line(), b.line())
                && Objects.equals(a.function(), b.function())
                && Objects.equals(a.inlinedAt(), b.inlinedAt())
                && a.frames().equals(b.frames());
    }
}
