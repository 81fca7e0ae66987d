package causal.experiments.debuginfo;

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
                .map(candidate -> Map.entry(candidate, edits(wanted, comparable(key.apply(candidate)))))
                .min(Map.Entry.<String, Integer>comparingByValue()
                        .thenComparing(Map.Entry::getKey, Comparator.naturalOrder()))
                .map(Map.Entry::getKey);
    }

    private static String comparable(String text) {
        return text.substring(0, Math.min(text.length(), LONGEST_COMPARED)).toLowerCase(Locale.ROOT);
    }

    /** The Levenshtein distance. */
    private static int edits(String a, String b) {
        int[] row = new int[b.length() + 1];
        for (int j = 0; j < row.length; j++) row[j] = j;
        for (int i = 1; i <= a.length(); i++) {
            int diagonal = row[0];
            row[0] = i;
            for (int j = 1; j < row.length; j++) {
                int replace = diagonal + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(replace, Math.min(row[j], row[j - 1]) + 1);
            }
        }
        return row[b.length()];
    }
}
