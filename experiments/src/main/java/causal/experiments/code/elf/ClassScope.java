package causal.experiments.code.elf;

import causal.core.Location;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What the scope flags mean for code on the JVM. */
public final class ClassScope {
    /**
     * One line of a method. Text that is unknown is empty, and an unknown line is 0.
     *
     * @param origin the class's jar or folder
     * @param isPlatform whether it is the JDK's or another runtime's, which only a source scope brings in
     */
    public record Code(String origin, String className, String function, String source, int line, boolean isPlatform) {}

    private final Scope scope;
    private final Scope excluded;
    private final Map<String, Boolean> origins = new HashMap<>();

    public ClassScope(Scope scope) {
        this.scope = scope;
        List<String> none = List.of();
        excluded = new Scope(
                new ScopeRules(none, none, scope.rules().sourceExclude(), none, none, none, true), Location.Kind.LINE);
    }

    public boolean byLine() {
        return scope.byLine();
    }

    public boolean takes(Code code) {
        ScopeRules rules = scope.rules();
        if (code.isPlatform && rules.sourceScope().isEmpty()) return false;
        return origins.computeIfAbsent(code.origin, origin -> scope.takesBinary(origin, true))
                && takesSource(code)
                && scope.matchesFunctionScope(code.function)
                && !scope.excludesFunction(code.function);
    }

    /** A source flag tests the file, the class, and each class and package around it. */
    private boolean takesSource(Code code) {
        ScopeRules rules = scope.rules();
        if (rules.sourceScope().isEmpty() && rules.sourceExclude().isEmpty()) return true;
        List<SourceLine> names = new ArrayList<>(List.of(new SourceLine(code.source, code.line)));
        for (int end = code.className.length(); end > 0; end--) {
            if (end == code.className.length() || ".$".indexOf(code.className.charAt(end)) >= 0)
                names.add(new SourceLine(code.className.substring(0, end), code.line));
        }
        boolean isTaken = rules.sourceScope().isEmpty() || names.stream().anyMatch(scope::matchesSourceScope);
        return isTaken && names.stream().noneMatch(excluded::matchesSourceScope);
    }
}
