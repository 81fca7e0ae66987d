package causal.experiments.code.elf;

import causal.core.Location;
import causal.core.NativePaths;
import causal.core.RegexSize;
import causal.core.TerminalText;
import causal.core.UserError;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;

/** Which code experiments may choose. All modules of a run share one scope. */
public final class Scope {
    private static final java.util.regex.Pattern MAIN =
            java.util.regex.Pattern.compile("(?<![A-Za-z])(%MAIN%|MAIN)(?![A-Za-z])");
    private static final String NOTHING = "[^\\s\\S]";
    private static final Set<String> MAIN_FUNCTIONS = Set.of("main", "main.main");
    private static final Set<String> STARTUP =
            Set.of("_start", "_init", "_fini", "frame_dummy", "register_tm_clones", "deregister_tm_clones");

    private final ScopeRules rules;
    private final Location.Kind mode;
    private final List<Pattern> sourceScope;
    private final List<Pattern> sourceExclude;
    private final List<Pattern> functionScope;
    private final List<Pattern> functionExclude;
    private final Map<String, Boolean> systemSources = new ConcurrentHashMap<>();
    private final Namesakes.Register register = new Namesakes.Register();

    /** Throws {@link UserError} for a regular expression that cannot be used. */
    public Scope(ScopeRules rules, Location.Kind mode) {
        this.rules = rules;
        this.mode = mode;
        compile("--binary-scope", rules.binaryScope(), item -> withMain(item, NOTHING));
        compile("--binary-exclude", rules.binaryExclude(), item -> withMain(item, NOTHING));
        sourceScope = compile("--source-scope", rules.sourceScope(), item -> "(?:" + item + ")$");
        sourceExclude = compile("--source-exclude", rules.sourceExclude(), item -> "(?:" + item + ")$");
        functionScope = compile("--function-scope", rules.functionScope(), item -> item);
        functionExclude = compile("--function-exclude", rules.functionExclude(), item -> item);
    }

    private static List<Pattern> compile(String flag, List<String> items, UnaryOperator<String> expand) {
        return items.stream().map(item -> compile(flag, item, expand)).toList();
    }

    private static Pattern compile(String flag, String item, UnaryOperator<String> expand) {
        RegexSize.check(item, flag);
        try {
            Pattern.compile(item); // alone too, or "a)(b" would pass inside the parentheses that expand adds
            return Pattern.compile(expand.apply(item));
        } catch (PatternSyntaxException e) {
            throw new UserError(
                    "%s '%s' is not a regular expression: %s."
                            .formatted(flag, TerminalText.inert(item), e.getDescription()),
                    "Write .* for any text and put a backslash before a literal ( ) [ ] + * or ?. Look-ahead and"
                            + " back-references are not supported; use an exclude flag.");
        }
    }

    private static String withMain(String item, String main) {
        return MAIN.matcher(item).replaceAll(java.util.regex.Matcher.quoteReplacement("(?:" + main + ")"));
    }

    ScopeRules rules() {
        return rules;
    }

    /** Whether a flag chooses code, and does not only leave some out. */
    public boolean namesCode() {
        return namesBinaries() || !sourceScope.isEmpty() || !functionScope.isEmpty();
    }

    public boolean namesBinaries() {
        return !rules.binaryScope().isEmpty();
    }

    boolean byLine() {
        return mode == Location.Kind.LINE;
    }

    Namesakes.Register register() {
        return register;
    }

    boolean takesBinary(String path, boolean executable) {
        if (SystemCode.isProfiler(path)) return false;
        List<String> names = List.of(path, NativePaths.text(DebugFiles.realPath(NativePaths.of(path))));
        String main = executable
                ? Pattern.quote(path) + "|" + Pattern.quote(path.substring(path.lastIndexOf('/') + 1))
                : NOTHING;
        if (matchesBinary(rules.binaryExclude(), main, names)) return false;
        if (!rules.binaryScope().isEmpty()) return matchesBinary(rules.binaryScope(), main, names);
        return executable || names.stream().noneMatch(SystemCode::isLibrary);
    }

    private static boolean matchesBinary(List<String> items, String main, List<String> names) {
        List<Pattern> patterns = items.stream()
                .map(item -> Pattern.compile(withMain(item, main)))
                .toList();
        return names.stream().anyMatch(name -> matches(patterns, name));
    }

    /** Whether code of this frame on this line is in scope. */
    boolean takes(Frame frame, SourceLine line) {
        SourceLine declared = frame.function.declared();
        // A function is in scope whole or not at all, or its speedup would be that of some of its lines.
        SourceLine tested = byLine() || !declared.isKnown() ? line : declared;
        return !frame.function.name().isEmpty()
                && takesSource(tested)
                && !hidesByDefault(declared.file())
                && takesNames(frame)
                && !isImplementation(frame.function.name(), line.isKnown());
    }

    /** An experiment on all of main says nothing. Its lines are still call sites. */
    boolean isLocation(Frame frame) {
        return byLine() || !MAIN_FUNCTIONS.contains(frame.function.name());
    }

    boolean takesSource(SourceLine line) {
        if (line.file().isEmpty()) return sourceScope.isEmpty();
        return !matches(sourceExclude, line)
                && (sourceScope.isEmpty() ? !isSystemSource(line.file()) : matches(sourceScope, line));
    }

    boolean matchesSourceScope(SourceLine line) {
        return matches(sourceScope, line);
    }

    boolean hidesByDefault(String file) {
        return sourceScope.isEmpty() && isSystemSource(file);
    }

    boolean isSystemSource(String file) {
        return systemSources.computeIfAbsent(file, SystemCode::isSource);
    }

    /** For a file that only its module can tell from the user's own. */
    void addSystemSource(String file) {
        systemSources.put(file, true);
    }

    boolean matchesFunctionScope(String name) {
        return functionScope.isEmpty() || matches(functionScope, name);
    }

    boolean excludesFunction(String name) {
        return matches(functionExclude, name);
    }

    /** By line, a function flag also covers what is inlined into the function. */
    private boolean takesNames(Frame frame) {
        if (functionScope.isEmpty() && functionExclude.isEmpty()) return true;
        List<String> names = byLine() ? frame.names : List.of(frame.function.name());
        return names.stream().anyMatch(this::matchesFunctionScope)
                && names.stream().noneMatch(this::excludesFunction);
    }

    private boolean isImplementation(String name, boolean hasLine) {
        if (!rules.defaultExcludes() || !functionScope.isEmpty()) return false;
        if (!hasLine && (STARTUP.contains(name) || name.startsWith("__"))) return true;
        if (byLine()) return false;
        return (name.startsWith("_") && !Demangler.isMangled(name)) || name.contains("::_M");
    }

    private static boolean matches(List<Pattern> patterns, SourceLine line) {
        return !patterns.isEmpty() && (matches(patterns, line.file()) || matches(patterns, line.name()));
    }

    private static boolean matches(List<Pattern> patterns, String text) {
        for (Pattern pattern : patterns) {
            if (pattern.matcher(text).find()) return true;
        }
        return false;
    }
}
