package causal.experiments.code.elf;

import causal.core.TerminalText;
import causal.experiments.code.go.GoFunction;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds out whether the scope flags leave any code, and if not, which flag is to blame. It looks for code that one
 * flag takes and tries the whole scope on that, so it ends early when all is well.
 */
final class EmptyScope {
    /** Past this many blocks it gives the scope the benefit of the doubt, to stay quick. */
    private static final int MOST_BLOCKS_TRIED = 200;

    private static final Pattern WITH_LINE = Pattern.compile("(.+):(\\d{1,9})\\$?");

    private final List<NativeModule> modules;
    private final List<NativeModule> inScope;
    private final Scope scope;
    private final ScopeRules rules;
    private final Set<String> functionsSeen = new HashSet<>();
    private final Set<String> filesSeen = new HashSet<>();
    private final Set<List<Object>> blocksTried = new HashSet<>();
    private boolean flagMatched;

    EmptyScope(List<NativeModule> modules, Scope scope) {
        this.modules = modules;
        this.scope = scope;
        inScope = modules.stream().filter(NativeModule::inScope).toList();
        rules = scope.rules();
    }

    Optional<String> explain() {
        if (anyModule(this::hasGoInScope)) return Optional.empty();
        if (inScope.isEmpty()) return modules.isEmpty() ? Optional.empty() : noBinary();
        if (!rules.sourceScope().isEmpty()) {
            if (anyModule(this::hasSourceInScope))
                return rules.functionScope().isEmpty() ? Optional.empty() : byFunction();
            return flagMatched ? noneLeft() : noSource();
        }
        return byFunction();
    }

    private Optional<String> byFunction() {
        blocksTried.clear();
        flagMatched = false;
        if (anyModule(this::hasSymbolInScope) || anyModule(this::hasInlinedInScope)) return Optional.empty();
        if (functionsSeen.isEmpty()) {
            return message(
                    "the code in scope (" + paths(inScope) + ") has no symbols.",
                    "Compile it with -g and do not strip it, or install its debug package.");
        }
        return flagMatched ? noneLeft() : noFunction();
    }

    private interface Search {
        boolean finds(NativeModule module, ModuleFiles files);
    }

    private boolean anyModule(Search search) {
        return inScope.stream()
                .anyMatch(module -> module.withFiles(files -> {
                    try {
                        return files.isUsable() && search.finds(module, files);
                    } catch (Unreadable e) {
                        files.note(Notes.damaged(e));
                        return false;
                    }
                }));
    }

    /** Go's own table is searched, since a stripped file has nothing else. */
    private boolean hasGoInScope(NativeModule module, ModuleFiles files) {
        return files.withGo(table -> table.all()
                        .filter(this::mayBeInScope)
                        .flatMap(function -> module.blockAt(function.entry()).ranges().stream())
                        .filter(range -> range.function() != null)
                        .findAny())
                .isPresent();
    }

    private boolean mayBeInScope(GoFunction function) {
        List<String> sources = function.files();
        filesSeen.addAll(sources);
        functionsSeen.add(function.name());
        if (!rules.sourceScope().isEmpty() && sources.stream().noneMatch(this::mayMatchSourceScope)) return false;
        return scope.matchesFunctionScope(function.name())
                || function.inlinedCalls().stream().anyMatch(call -> scope.matchesFunctionScope(call.name()));
    }

    /** Whether the block there has code in scope, or the search has gone on for too long. */
    private boolean settles(NativeModule module, ModuleFiles files, long address) {
        if (!blocksTried.add(List.of(module, files.symbols().blockAround(address)))) return false;
        return blocksTried.size() > MOST_BLOCKS_TRIED
                || module.blockAt(address).ranges().stream().anyMatch(range -> range.function() != null);
    }

    private boolean hasSourceInScope(NativeModule module, ModuleFiles files) {
        Predicate<String> mayMatch = file -> {
            filesSeen.add(file);
            return mayMatchSourceScope(file);
        };
        DebugInfo debug = files.debug().orElse(null);
        if (debug == null) return false;
        Set<SourceLine> refused = new HashSet<>();
        BiPredicate<SourceLine, Long> settles = (line, address) -> {
            if (refused.contains(line)) return false;
            flagMatched |= scope.matchesSourceScope(line);
            if (scope.takesSource(line)) return settles(module, files, address);
            refused.add(line);
            return false;
        };
        List<Unit> units = new ArrayList<>();
        return debug.anyRow(mayMatch, row -> settles.test(row.line(), row.address()), units::add)
                || units.stream().anyMatch(unit -> anyLineWithoutRow(debug, unit, settles));
    }

    /** The scope also tests the lines of inlined calls and, by function, those of declarations. */
    private boolean anyLineWithoutRow(DebugInfo debug, Unit unit, BiPredicate<SourceLine, Long> settles) {
        List<Die> copies = new ArrayList<>();
        unit.forEachFunction(copies::add);
        for (Die copy : copies) {
            List<Span> code = debug.codeOf(copy);
            if (code.isEmpty()) continue;
            SourceLine line = scope.byLine()
                    ? debug.lineOf(copy, Dw.AT_CALL_FILE, Dw.AT_CALL_LINE)
                    : debug.lineOf(copy, Dw.AT_DECL_FILE, Dw.AT_DECL_LINE);
            if (line.isKnown() && settles.test(line, code.get(0).start())) return true;
        }
        return false;
    }

    /** Spares a test of each line where a pattern ends in a file's name, or is FILE:LINE for another file. */
    private boolean mayMatchSourceScope(String file) {
        if (scope.matchesSourceScope(new SourceLine(file, 0))) return true;
        for (String item : rules.sourceScope()) {
            Matcher withLine = WITH_LINE.matcher(item);
            boolean simple = !item.contains("|");
            if (simple && withLine.matches()) {
                if (scope.matchesSourceScope(new SourceLine(file, Integer.parseInt(withLine.group(2))))) return true;
            } else if (!simple || !item.matches("(?s).*(?<!\\\\)[A-Za-z/]\\$?")) return true;
        }
        return false;
    }

    private boolean hasSymbolInScope(NativeModule module, ModuleFiles files) {
        SymbolTable symbols = files.symbols();
        return symbols.all().stream()
                .anyMatch(symbol ->
                        mayTake(Demangler.demangle(symbols.nameOf(symbol))) && settles(module, files, symbol.start()));
    }

    private boolean hasInlinedInScope(NativeModule module, ModuleFiles files) {
        Set<Long> refused = new HashSet<>();
        return files.debug()
                .filter(debug -> debug.anyUnit(unit -> {
                    List<Long> addresses = new ArrayList<>();
                    unit.forEachFunction(copy -> {
                        long origin = copy.origin().id();
                        List<Span> code = refused.contains(origin) ? List.of() : debug.codeOf(copy);
                        if (code.isEmpty()) return;
                        if (mayTake(files.functions(debug).nameOf(copy, unit)))
                            addresses.add(code.get(0).start());
                        else refused.add(origin);
                    });
                    return addresses.stream().anyMatch(address -> settles(module, files, address));
                }))
                .isPresent();
    }

    private boolean mayTake(String function) {
        functionsSeen.add(function);
        if (!scope.matchesFunctionScope(function)) return false;
        flagMatched = true;
        return !scope.excludesFunction(function);
    }

    private Optional<String> noBinary() {
        if (rules.binaryScope().isEmpty() || !rules.binaryExclude().isEmpty()) return noneLeft();
        List<String> paths = modules.stream()
                .map(module -> module.withFiles(ModuleFiles::path))
                .filter(path -> !SystemCode.isProfiler(path))
                .toList();
        return message(
                flag("--binary-scope", rules.binaryScope()) + " matches no executable or library that is loaded.",
                Nearest.to(
                                rules.binaryScope().get(0),
                                paths,
                                path -> baseName(path).replaceAll("^lib|\\.so.*", ""))
                        .map(path -> "The nearest is " + path + ".")
                        .orElse("Leave the flag out."));
    }

    private Optional<String> noSource() {
        String cause = flag("--source-scope", rules.sourceScope()) + " matches no line with code";
        if (filesSeen.isEmpty()) {
            return message(
                    cause + ", since there is no line information in " + paths(inScope) + ".",
                    "Compile it with -g, or choose functions with --function-scope.");
        }
        String item = rules.sourceScope().get(0);
        Matcher withLine = WITH_LINE.matcher(item);
        int number = withLine.matches() ? Integer.parseInt(withLine.group(2)) : 0;
        String remedy = nearestSource(number > 0 ? withLine.group(1) : item, number)
                .map(nearest -> "The nearest with code is " + nearest + ". ")
                .orElse("");
        return message(
                cause + " in " + paths(inScope) + ".",
                remedy
                        + "A pattern must match the end of FILE or FILE:LINE; a system library also needs --binary-scope.");
    }

    /** A unit also lists the headers that gave it only declarations, so some files turn out to have no code. */
    private Optional<String> nearestSource(String pattern, int number) {
        Set<String> candidates = new HashSet<>(filesSeen);
        String literal = Nearest.literal(pattern);
        for (int tries = 0; tries < 3; tries++) {
            Optional<String> nearest = candidates.stream()
                    .filter(file -> file.endsWith("/" + literal))
                    .sorted()
                    .findFirst()
                    .or(() -> Nearest.to(pattern, candidates, EmptyScope::baseName));
            if (nearest.isEmpty()) break;
            String file = nearest.get();
            TreeSet<Integer> lines = new TreeSet<>();
            anyModule((module, files) -> files.debug()
                    .filter(debug -> debug.anyRow(file::equals, row -> lines.add(row.number()) && number == 0))
                    .isPresent());
            Optional<Integer> line =
                    lines.descendingSet().stream().min(Comparator.comparingInt(n -> Math.abs(n - number)));
            if (line.isPresent()) return Optional.of(number == 0 ? file : file + ":" + line.get());
            candidates.remove(file);
        }
        return Optional.empty();
    }

    private Optional<String> noFunction() {
        String nearest = Nearest.to(
                        rules.functionScope().get(0),
                        functionsSeen,
                        name -> name.replaceFirst("\\(.*", "").replaceFirst(".*::", ""))
                .orElse("");
        return message(
                flag("--function-scope", rules.functionScope()) + " matches no function in " + paths(inScope) + ".",
                "The nearest is " + nearest + ". A pattern needs a backslash before ( ) [ ] + and *; a system library"
                        + " also needs --binary-scope.");
    }

    private Optional<String> noneLeft() {
        List<String> flags = new ArrayList<>(List.of(
                flag("--binary-scope", rules.binaryScope()),
                flag("--binary-exclude", rules.binaryExclude()),
                flag("--source-scope", rules.sourceScope()),
                flag("--source-exclude", rules.sourceExclude()),
                flag("--function-scope", rules.functionScope()),
                flag("--function-exclude", rules.functionExclude())));
        flags.removeIf(String::isEmpty);
        String remedy = "Code must pass every scope and match no exclude, so drop or widen a flag.";
        if (rules.sourceScope().isEmpty() && !inScope.isEmpty()) remedy += " System headers need --source-scope.";
        if (!scope.byLine() && !inScope.isEmpty()) {
            remedy +=
                    " Function mode never chooses main, and tests the line that declares a function; try --mode line.";
        }
        return message(
                "no code is left by " + (flags.isEmpty() ? "the default scope" : String.join(" with ", flags)) + ".",
                remedy);
    }

    private static String flag(String name, List<String> items) {
        return items.isEmpty() ? "" : name + " '" + String.join(";", items) + "'";
    }

    private static String paths(List<NativeModule> modules) {
        String first = modules.get(0).withFiles(ModuleFiles::path);
        return modules.size() == 1 ? first : first + " and " + (modules.size() - 1) + " more";
    }

    private static String baseName(String path) {
        return path.substring(path.lastIndexOf('/') + 1);
    }

    private static Optional<String> message(String cause, String remedy) {
        return Optional.of("nothing is in scope: " + TerminalText.inert(cause) + "\n  " + TerminalText.inert(remedy));
    }
}
