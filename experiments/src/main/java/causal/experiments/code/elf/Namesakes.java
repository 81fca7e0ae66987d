package causal.experiments.code.elf;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Keeps different functions of one name apart, by adding their file in brackets. A unique name stays as it is. */
final class Namesakes {
    /** Who took each plain name first, over all modules: the net for namesakes that no module can foresee. */
    static final class Register {
        private record Holder(String module, String home, boolean local) {}

        private final Map<String, Holder> holders = new ConcurrentHashMap<>();

        private boolean claim(SourceFunction function, String module, String home) {
            Holder first = holders.computeIfAbsent(function.name(), name -> new Holder(module, home, function.local()));
            return first.home().equals(home) || (first.module().equals(module) && !first.local() && !function.local());
        }
    }

    private final ModuleFiles files;
    private final Register register;
    private @Nullable Map<String, Set<String>> homesByName;

    Namesakes(ModuleFiles files, Register register) {
        this.files = files;
        this.register = register;
    }

    String locationName(SourceFunction function) {
        String home = function.home().isEmpty() ? files.path() : function.home();
        boolean plain = !(function.local() && hasNamesake(function)) && register.claim(function, files.path(), home);
        return plain ? function.name() : function.name() + " [" + home + "]";
    }

    /** The answer does not depend on what was sampled, so a name means the same in the next run. */
    private boolean hasNamesake(SourceFunction function) {
        Set<String> homes = homesByName().getOrDefault(function.name(), Set.of());
        if (!homes.isEmpty()) return homes.size() > 1;
        return files.symbols().isAmbiguous(function.linkerName().isEmpty() ? function.name() : function.linkerName());
    }

    /** Functions that are always inlined have no symbol; only a walk through everything finds their namesakes. */
    private Map<String, Set<String>> homesByName() {
        if (homesByName != null) return homesByName;
        Map<String, Set<String>> homes = new HashMap<>();
        files.debug()
                .filter(DebugInfo::isSmall)
                .ifPresent(debug -> debug.anyUnit(unit -> {
                    unit.forEachFunction(copy -> {
                        if (debug.codeOf(copy).isEmpty()) return;
                        SourceFunction function = files.functions(debug).of(copy, unit);
                        homes.computeIfAbsent(function.name(), name -> new HashSet<>())
                                .add(function.home());
                    });
                    return false;
                }));
        homesByName = homes;
        return homes;
    }
}
