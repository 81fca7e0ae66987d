package causal.experiments.unedited;

import causal.experiments.code.go.FunctionTable;
import causal.experiments.code.go.GoFunction;
import causal.experiments.code.go.GoFunction.InlinedCall;
import causal.experiments.code.go.GoFunction.Piece;
import causal.experiments.code.go.GoName;
import causal.experiments.unedited.patching.GoListing;
import causal.experiments.unedited.patching.GoPatchPlanner;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds the instructions in Go's code that each execution of a function or a line passes once. */
record GoCopies(FunctionTable table, GoPatchPlanner planner) {
    private static final Pattern FILE_AND_LINE = Pattern.compile("(?:\\./)?(.*[^:]):(\\d{1,9})");

    /** @param isCalled whether it is the start of a function that is not inlined */
    record Copy(GoListing listing, long address, boolean isCalled) {}

    List<Copy> of(String place) {
        Matcher line = FILE_AND_LINE.matcher(place);
        if (line.matches()) {
            String name = line.group(1);
            String ending = "/" + name;
            Predicate<String> isFile = file -> file.equals(name) || file.endsWith(ending);
            return table.all()
                    .filter(function -> function.files().stream().anyMatch(isFile))
                    .flatMap(function -> ofLine(function, isFile, Integer.parseInt(line.group(2))))
                    .toList();
        }
        var name = new GoName(place);
        return table.holding(name)
                .flatMap(function -> ofFunction(function, name))
                .toList();
    }

    private Stream<Copy> ofLine(GoFunction function, Predicate<String> isFile, int line) {
        // The wrapper that a go or defer statement makes is on that statement's line too.
        if (function.isWrapperOfStatement()) {
            return ofLine(function, piece -> piece.call() >= 0 && piece.line() == line && isFile.test(piece.file()));
        }
        return ofLine(function, piece -> piece.line() == line && isFile.test(piece.file()));
    }

    private Stream<Copy> ofLine(GoFunction function, Predicate<Piece> isOnLine) {
        List<Piece> pieces = function.pieces();
        List<Integer> calls =
                pieces.stream().filter(isOnLine).map(Piece::call).distinct().toList();
        if (calls.isEmpty()) return Stream.empty();
        GoListing listing = planner.listingOf(function);
        return calls.stream()
                .flatMap(call ->
                        listing.firstOf(addressesIn(pieces, isOnLine.and(piece -> piece.call() == call))).stream())
                .map(address -> new Copy(listing, address, false));
    }

    private Stream<Copy> ofFunction(GoFunction function, GoName name) {
        List<InlinedCall> calls = function.inlinedCalls();
        int[] inlined = IntStream.range(0, calls.size())
                .filter(index -> name.matches(calls.get(index).name()))
                .toArray();
        boolean isCalled = name.matches(function.name()) && !function.isGenerated() && !function.isInstantiation();
        if (!isCalled && inlined.length == 0) return Stream.empty();
        GoListing listing = planner.listingOf(function);
        List<Piece> pieces = function.pieces();
        Stream<Copy> copies = IntStream.of(inlined).mapToObj(index -> {
            LongPredicate isInCall = addressesIn(pieces, piece -> liesIn(index, piece, pieces, calls));
            return new Copy(listing, listing.startOfInlined(calls.get(index).mark(), isInCall), false);
        });
        return isCalled ? Stream.concat(Stream.of(new Copy(listing, listing.start(), true)), copies) : copies;
    }

    /** A call comes after the one that it lies in. */
    private static boolean liesIn(int wanted, Piece piece, List<Piece> pieces, List<InlinedCall> calls) {
        int call = piece.call();
        while (call > wanted) {
            call = Math.min(
                    call - 1, GoFunction.pieceAt(pieces, calls.get(call).mark()).call());
        }
        return call == wanted;
    }

    private static LongPredicate addressesIn(List<Piece> pieces, Predicate<Piece> isWanted) {
        return address -> {
            Piece piece = GoFunction.pieceAt(pieces, address);
            return address >= piece.start() && address < piece.end() && isWanted.test(piece);
        };
    }
}
