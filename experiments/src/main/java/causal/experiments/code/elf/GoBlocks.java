package causal.experiments.code.elf;

import causal.core.Location;
import causal.core.LocationInfo;
import causal.experiments.code.go.FunctionTable;
import causal.experiments.code.go.GoFunction;
import causal.experiments.code.go.GoFunction.InlinedCall;
import causal.experiments.code.go.GoFunction.Piece;
import causal.experiments.code.go.Libraries;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The frames and lines of a module's Go functions, which come from Go's own table whatever else the file has. */
final class GoBlocks {
    private static final String COLLECTOR = "[garbage collector]";
    /** Its own goroutines, and the ways in which it makes the program's help. */
    private static final Set<String> COLLECTING = Set.of(
            "runtime.gcBgMarkWorker",
            "runtime.bgsweep",
            "runtime.bgscavenge",
            "runtime.gcAssistAlloc",
            "runtime.gcStart",
            "runtime.gcMarkDone");

    private final FunctionTable table;
    private final Scope scope;
    private final Libraries libraries;
    private final Set<String> filesSeen = new HashSet<>();

    GoBlocks(FunctionTable table, Scope scope) {
        this.table = table;
        this.scope = scope;
        libraries = new Libraries(table);
    }

    /** Empty unless the function belongs to the collector, which is one location. */
    Optional<CodeBlock> collectorAt(GoFunction function) {
        if (!COLLECTING.contains(function.name())) return Optional.empty();
        boolean isTaken = scope.takesSource(SourceLine.UNKNOWN)
                && scope.matchesFunctionScope(COLLECTOR)
                && !scope.excludesFunction(COLLECTOR);
        var info = isTaken ? new LocationInfo(Location.function(COLLECTOR), "", 0, COLLECTOR, "", "") : null;
        var range = new CodeBlock.Range(function.entry(), function.end(), List.of(COLLECTOR), info, null, null);
        return Optional.of(new CodeBlock(function.entry(), function.end(), List.of(range)));
    }

    BlockMap mapOf(GoFunction function) {
        List<Piece> pieces = function.pieces();
        var outermost = new Frame(sourceFunction(function.name(), function.startLine(), pieces, GoFunction.OUTERMOST));
        var map = new BlockMap(new Span(function.entry(), function.end()), outermost);
        // A call comes after the one that it lies in.
        var inlined = new ArrayList<Frame>();
        for (InlinedCall call : function.inlinedCalls()) {
            Piece mark = GoFunction.pieceAt(pieces, call.mark());
            Frame caller = mark.call() >= 0 && mark.call() < inlined.size() ? inlined.get(mark.call()) : outermost;
            inlined.add(new Frame(
                    sourceFunction(call.name(), call.startLine(), pieces, inlined.size()), caller, lineOf(mark)));
        }
        for (Piece piece : pieces) {
            var span = new Span(piece.start(), piece.end());
            if (piece.call() >= 0 && piece.call() < inlined.size()) map.frames().paint(span, inlined.get(piece.call()));
            map.paint(span, lineOf(piece));
        }
        return map;
    }

    /** Older tables do not say where a function starts, so its lowest line stands for that. */
    private SourceFunction sourceFunction(String name, int startLine, List<Piece> pieces, int call) {
        SourceLine first = SourceLine.UNKNOWN;
        for (Piece piece : pieces) {
            boolean isEarlier =
                    !first.isKnown() || (piece.file().equals(first.file()) && piece.line() < first.number());
            if (piece.call() == call && isEarlier) first = lineOf(piece);
        }
        var declared = new SourceLine(first.file(), startLine > 0 ? startLine : first.number());
        return new SourceFunction(name, name, declared, declared.file(), false);
    }

    private SourceLine lineOf(Piece piece) {
        if (filesSeen.add(piece.file()) && libraries.hold(piece.file())) scope.addSystemSource(piece.file());
        return new SourceLine(piece.file(), piece.line());
    }

    /** The part of a block of other code that no Go function reaches into. */
    Span apartFromGo(Span block, long address) {
        if (address < table.start()) return new Span(block.start(), Math.min(block.end(), table.start()));
        if (address >= table.end()) return new Span(Math.max(block.start(), table.end()), block.end());
        boolean isApart = table.at(block.start()).isEmpty()
                && table.at(block.end() - 1).isEmpty()
                && block.start() > table.start();
        return isApart ? block : new Span(address, address + 1);
    }
}
