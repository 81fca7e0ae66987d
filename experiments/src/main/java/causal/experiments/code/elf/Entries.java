package causal.experiments.code.elf;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the addresses at which each execution of a function or a line passes once. */
final class Entries {
    private static final Pattern FILE_AND_LINE = Pattern.compile("(.*[^:]):(\\d{1,9})");

    private Entries() {}

    static List<Long> of(String place, ModuleFiles files) {
        TreeSet<Long> entries = new TreeSet<>();
        Matcher line = FILE_AND_LINE.matcher(place.strip());
        if (line.matches()) {
            var wanted = new SourceLine(line.group(1), Integer.parseInt(line.group(2)));
            files.debug().ifPresent(debug -> entries.addAll(new LineEntries(files, debug, wanted).find()));
        } else if (!place.isBlank()) {
            FunctionName wanted = new FunctionName(place.strip());
            entries.addAll(outOfLine(wanted, files));
            files.debug().ifPresent(debug -> entries.addAll(described(wanted, files, debug)));
        }
        return List.copyOf(entries);
    }

    private static List<Long> outOfLine(FunctionName wanted, ModuleFiles files) {
        SymbolTable symbols = files.symbols();
        List<Long> entries = new ArrayList<>();
        for (SymbolTable.Symbol symbol : symbols.all()) {
            String name = symbols.nameOf(symbol);
            if (!name.contains(wanted.identifier()) || symbol.resolver() || Demangler.isPart(name)) continue;
            boolean named = wanted.matchesLinkerName(name) || wanted.matches(Demangler.demangle(name));
            if (named && wanted.livesIn(symbol.file().isEmpty() ? files.path() : symbol.file()))
                entries.add(symbol.start());
        }
        return entries;
    }

    /** The inlined copies, and the functions whose symbols go by another name, as Fortran's do. */
    private static List<Long> described(FunctionName wanted, ModuleFiles files, DebugInfo debug) {
        List<Long> entries = new ArrayList<>();
        try {
            if (!debug.mayMention(wanted.identifier())) return entries;
        } catch (Unreadable e) {
            debug.noteDamage(e);
        }
        Functions functions = files.functions(debug);
        Map<Long, Boolean> wantedOrigins = new HashMap<>();
        debug.anyUnit(unit -> {
            unit.forEachFunction(copy -> {
                Die origin = copy.origin();
                boolean isWanted = wantedOrigins.computeIfAbsent(
                        origin.id(),
                        id -> origin.inheritedText(Dw.AT_NAME).contains(wanted.identifier())
                                && wanted.matches(functions.of(origin, unit)));
                if (isWanted && debug.isCode(copy.entry()) && !isPart(copy, files, functions))
                    entries.add(debug.entryOf(copy));
            });
            return false;
        });
        return entries;
    }

    private static boolean isPart(Die copy, ModuleFiles files, Functions functions) {
        if (copy.tag() == Dw.TAG_INLINED_SUBROUTINE) return functions.isSplitOffPart(copy);
        SymbolTable symbols = files.symbols();
        return symbols.at(copy.entry())
                .map(symbols::nameOf)
                .filter(Demangler::isPart)
                .isPresent();
    }
}
