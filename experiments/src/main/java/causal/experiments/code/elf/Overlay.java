package causal.experiments.code.elf;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** A value for every address, where what is painted later covers what was there. */
final class Overlay<T> {
    record Piece<T>(Span span, T value) {}

    private final TreeMap<Long, T> fromAddress = new TreeMap<>();

    Overlay(T background) {
        fromAddress.put(Long.MIN_VALUE, background);
    }

    void paint(Span span, T value) {
        if (span.isEmpty()) return;
        T after = at(span.end());
        fromAddress.subMap(span.start(), span.end()).clear();
        fromAddress.put(span.start(), value);
        fromAddress.put(span.end(), after);
    }

    T at(long address) {
        return Objects.requireNonNull(fromAddress.floorEntry(address)).getValue();
    }

    /** The pieces that cover the span, in order. */
    List<Piece<T>> pieces(Span span) {
        List<Piece<T>> pieces = new ArrayList<>();
        if (span.isEmpty()) return pieces;
        long start = span.start();
        T value = at(start);
        for (Map.Entry<Long, T> next :
                fromAddress.subMap(start, false, span.end(), false).entrySet()) {
            pieces.add(new Piece<>(new Span(start, next.getKey()), value));
            start = next.getKey();
            value = next.getValue();
        }
        pieces.add(new Piece<>(new Span(start, span.end()), value));
        return pieces;
    }
}
