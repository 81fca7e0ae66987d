package causal.experiments.settings;

import causal.core.TerminalText;
import causal.core.UserError;
import causal.core.format.FileErrors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** What a program finds in its environment under AMD's launcher: the settings, or a generated file that holds them. */
final class ProgramEnvironment {
    private static final int MOST_FILES = 10_000;
    private static final List<Setting> LAUNCHER_DEFAULTS =
            List.of(Setting.TIME_OUTPUT, Setting.USE_PID, Setting.USE_KOKKOS, Setting.USE_OPENMP, Setting.USE_MPI);

    private final Map<String, String> common = new TreeMap<>();
    private final Map<String, String> inherited;
    private final Values values;
    private final boolean exportsSettings;
    private final int runCount;

    /** The changes for one run, as bytes. */
    record Changes(Map<String, String> set, Set<String> unset) {}

    ProgramEnvironment(Values values, Config config, boolean exportsSettings, boolean withDefaults, int runCount) {
        this.values = values;
        this.inherited = config.environment();
        this.exportsSettings = exportsSettings;
        this.runCount = runCount;
        common.putAll(config.exports());
        if (!exportsSettings) return;
        common.putAll(OtherSettings.ALWAYS_EXPORTED);
        if (inherited.containsKey("ROCPROFSYS_THREAD_POOL_SIZE")) common.remove("ROCPROFSYS_THREAD_POOL_SIZE");
        for (Setting setting : LAUNCHER_DEFAULTS) {
            if (withDefaults && !values.isGiven(setting)) common.put(setting.variable, setting.standard);
        }
        for (Setting setting : Setting.values()) {
            boolean exported = !setting.variable.isEmpty() && !Setting.GROUPS.contains(setting);
            if (exported && !values.fromFlag(setting).isEmpty()) {
                common.put(setting.variable, String.join(":", values.texts(setting)));
            }
        }
        if (!values.fromFlag(Setting.MONOCHROME).isEmpty()) common.put("MONOCHROME", values.text(Setting.MONOCHROME));
    }

    boolean generatesFiles() {
        return values.isGiven(Setting.GENERATE_CONFIGS);
    }

    Changes changes(int run, Combination combination) {
        Map<String, String> set = shared(run);
        var unset = new TreeSet<String>();
        if (generatesFiles()) {
            for (String name : movedToFile(run).keySet()) {
                set.remove(name);
                if (inherited.containsKey(name)) unset.add(Text.encode(name));
            }
            var files = new ArrayList<>(values.texts(Setting.CONFIG_FILE));
            files.add(file(run).toString());
            set.put(Setting.CONFIG_FILE.variable, String.join(":", files));
        } else if (exportsSettings) {
            combination.words().forEach((setting, word) -> set.put(setting.variable, word));
        }
        var bytes = new LinkedHashMap<String, String>();
        set.forEach((name, value) -> {
            if (!value.equals(inherited.get(name)) || common.containsKey(name)) {
                bytes.put(Text.encode(name), Text.encode(value));
            }
        });
        return new Changes(Collections.unmodifiableMap(bytes), Collections.unmodifiableSet(unset));
    }

    void writeFile(int run, Combination combination) {
        if (runCount > MOST_FILES) {
            throw new UserError(
                    "-g would write more than " + MOST_FILES + " files.", "Ask for fewer runs, or drop -g.");
        }
        Map<String, String> moved = movedToFile(run);
        combination.words().keySet().forEach(setting -> moved.remove(setting.variable));
        var lines = new ArrayList<String>();
        moved.forEach((name, value) -> lines.add(line(name, value, value.matches("(?s)\\s.*|.*\\s|.*#.*"))));
        combination.words().forEach((group, word) -> lines.add(line(group.variable, word, group != Setting.SPEEDUPS)));
        try {
            Files.createDirectories(folder());
            Files.write(file(run), lines);
        } catch (IOException e) {
            throw new UserError(
                    "cannot write " + TerminalText.inert(file(run).toString()) + ": " + FileErrors.reason(e) + ".",
                    "Give -g a folder that you can write to.");
        }
    }

    private Map<String, String> shared(int run) {
        var set = new TreeMap<>(common);
        if (exportsSettings && run > 0 && values.isOn(Setting.RESET)) set.put(Setting.RESET.variable, "false");
        return set;
    }

    private Map<String, String> movedToFile(int run) {
        var moved = new TreeMap<>(inherited);
        moved.putAll(shared(run));
        moved.keySet()
                .removeIf(name -> !name.matches("ROCPROFSYS\\w*")
                        || name.equals("ROCPROFSYS_MODE")
                        || name.startsWith("ROCPROFSYS_DEBUG_")
                        || name.equals(Setting.CONFIG_FILE.variable));
        return moved;
    }

    private static String line(String name, String value, boolean quoted) {
        String flat = value.replace('\n', ' ').replace('\r', ' ');
        return name + " = " + (quoted ? '"' + flat + '"' : flat);
    }

    private Path folder() {
        return Text.path(values.text(Setting.GENERATE_CONFIGS));
    }

    private Path file(int run) {
        String digits = Integer.toString(run);
        String zeros = "0".repeat(Integer.toString(runCount).length() - digits.length());
        return folder().resolve("causal-" + zeros + digits + ".cfg");
    }
}
