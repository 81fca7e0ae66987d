package causal.experiments.code.go;

import java.util.regex.Pattern;

/**
 * A function as a user names it: {@code main.handle}, {@code store.(*Table).Get}, or with less of the import path and
 * without the brackets, as in {@code Table.Get}.
 */
public final class GoName {
    private static final Pattern DECORATION = Pattern.compile("\\[.*]|[(*)]");

    private final String plain;
    private final String last;

    public GoName(String given) {
        plain = plain(given.strip());
        last = plain.substring(plain.lastIndexOf('.') + 1);
    }

    /** Text that every match contains. */
    String identifier() {
        return last;
    }

    public boolean matches(String function) {
        if (plain.isEmpty() || !function.contains(last)) return false;
        String full = plain(function);
        return full.equals(plain) || full.endsWith("." + plain) || full.endsWith("/" + plain);
    }

    /** The linker escapes the dots in the last part of an import path. */
    private static String plain(String name) {
        return DECORATION.matcher(name).replaceAll("").replace("%2e", ".");
    }
}
