package causal.experiments.cli;

import java.util.List;

/** Splits scope values into their regular expressions. */
final class Scopes {
    private static final String SEPARATORS = "\t;\"'";
    private static final String SPECIAL = "\\.^$*+?()[]{}|";

    private Scopes() {}

    static List<String> items(Value group) {
        List<String> items = Text.split(group.text(), SEPARATORS);
        for (String item : items) {
            // Most scopes are plain names, for which the regex library need not be loaded.
            if (!item.matches("[\\w.:/%$ -]*")) UserRegex.compile(new Value(item, group.origin()));
        }
        return List.copyOf(items);
    }

    /** A regex for exactly this text, which neither splitting nor the word MAIN nor a placeholder can change. */
    static String literal(String text) {
        var regex = new StringBuilder();
        for (int at = 0; at < text.length(); at++) {
            char c = text.charAt(at);
            if (SEPARATORS.indexOf(c) >= 0 || c == '%' || text.startsWith("MAIN", at - 1)) {
                regex.append(String.format("\\x%02X", (int) c));
            } else {
                regex.append(SPECIAL.indexOf(c) >= 0 ? "\\" : "").append(c);
            }
        }
        return regex.toString();
    }
}
