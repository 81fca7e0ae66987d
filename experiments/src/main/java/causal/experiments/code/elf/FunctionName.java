package causal.experiments.code.elf;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A function as a user names it: {@code step}, {@code Solver::step}, {@code sim::Solver::step(int)}, a mangled name,
 * or a name with its file in brackets as reports give it.
 */
final class FunctionName {
    private static final Pattern WITH_HOME = Pattern.compile("(.+) \\[(?!clone )([^\\]]+)]");
    private static final Pattern LAST_IDENTIFIER = Pattern.compile("(?<!\\w)\\w++$", Pattern.UNICODE_CHARACTER_CLASS);
    private static final Pattern OPERATOR = Pattern.compile("\\boperator(\\(\\)|\\[]|[^\\w(\\s:]+)");
    private static final Pattern ABI_TAG = Pattern.compile("\\[abi:\\w+]");

    private final String given;
    private final String name;
    private final String home;
    private final String identifier;

    FunctionName(String text) {
        Matcher withHome = WITH_HOME.matcher(text);
        boolean hasHome = withHome.matches();
        given = hasHome ? withHome.group(1) : text;
        home = hasHome ? withHome.group(2) : "";
        name = ABI_TAG.matcher(Demangler.demangle(given)).replaceAll("");
        Matcher last = LAST_IDENTIFIER.matcher(withoutTemplates(withoutParameters(name)));
        identifier = last.find() && !name.contains("operator") && !Demangler.isMangled(name) ? last.group() : "";
    }

    /** Text that the mangled name and the plain name of every match contain. */
    String identifier() {
        return identifier;
    }

    boolean matchesLinkerName(String symbol) {
        return Demangler.withoutClone(symbol).equals(given);
    }

    boolean matches(SourceFunction function) {
        return (matchesLinkerName(function.linkerName()) || matches(function.name())) && livesIn(function.home());
    }

    boolean matches(String demangled) {
        // A thunk jumps to the function, where the call is counted.
        if (demangled.contains("thunk to ")) return false;
        String full = ABI_TAG.matcher(demangled).replaceAll("");
        if (full.contains(" [clone ")) return full.equals(name);
        String qualified = withoutParameters(full);
        return isTail(full)
                || isTail(qualified)
                || isTail(withoutTemplates(qualified))
                || isTail(withoutTemplates(full))
                || isTail(full.replaceFirst("\\) const$", ")"));
    }

    boolean livesIn(String file) {
        return home.isEmpty() || file.equals(home) || file.endsWith("/" + home);
    }

    /** Leading namespaces and a return type may be left out. */
    private boolean isTail(String candidate) {
        if (!candidate.endsWith(name)) return false;
        String before = candidate.substring(0, candidate.length() - name.length());
        return before.isEmpty() || before.endsWith("::") || (before.endsWith(" ") && !before.endsWith("operator "));
    }

    private static String withoutParameters(String name) {
        int close = name.lastIndexOf(')');
        if (close < 0 || name.indexOf("::", close) >= 0 || name.indexOf('>', close) >= 0) return name;
        for (int at = close, depth = 0; at > 0; at--) {
            if (name.charAt(at) == ')') depth++;
            if (name.charAt(at) == '(' && --depth == 0) {
                return name.startsWith("operator()", at - "operator".length()) ? name : name.substring(0, at);
            }
        }
        return name;
    }

    /** Rust's {@code <Type as Trait>::method} stays, since it starts the name. */
    private static String withoutTemplates(String name) {
        StringBuilder plain = new StringBuilder();
        Matcher operator = OPERATOR.matcher(name);
        int depth = 0;
        for (int at = 0; at < name.length(); at++) {
            char next = name.charAt(at);
            if (depth == 0 && next == 'o' && operator.region(at, name.length()).lookingAt()) {
                plain.append(operator.group());
                at = operator.end() - 1;
            } else if (next == '<' && at > 0) depth++;
            else if (next == '>' && depth > 0) depth--;
            else if (depth == 0) plain.append(next);
        }
        return plain.toString();
    }
}
