package causal.experiments.code.elf;

import causal.core.Spelling;
import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Finds the name that a mistyped pattern most likely meant. */
final class Nearest {
    private static final int LONGEST_COMPARED = 120;

    private Nearest() {}

    /** The pattern as plain text, without wildcards, anchors and escapes. */
    static String literal(String pattern) {
        return pattern.replaceAll("\\.[*+]|\\\\b|[\\\\^$]", "");
    }

    /** Compares the pattern with the part of each candidate that {@code key} picks. */
    static Optional<String> to(String pattern, Collection<String> candidates, UnaryOperator<String> key) {
        String wanted = comparable(key.apply(literal(pattern)));
        return candidates.stream()
                .map(candidate -> Map.entry(candidate, Spelling.edits(wanted, comparable(key.apply(candidate)))))
                .min(Map.Entry.<String, Integer>comparingByValue()
                        .thenComparing(Map.Entry::getKey, Comparator.naturalOrder()))
                .map(Map.Entry::getKey);
    }

    private static String comparable(String text) {
        return text.substring(0, Math.min(text.length(), LONGEST_COMPARED)).toLowerCase(Locale.ROOT);
    }
}
