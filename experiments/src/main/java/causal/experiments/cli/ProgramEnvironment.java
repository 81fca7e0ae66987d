package causal.experiments.cli;

import causal.core.NativePaths;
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
    private final Config config;
    private final boolean exportsSettings;
    private final int runCount;

    /** The changes for one run. */
    record Changes(Map<String, String> set, Set<String> unset) {}

    ProgramEnvironment(Values values, Config config, boolean exportsSettings, boolean withDefaults, int runCount) {
        this.values = values;
        this.config = config;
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
                if (inherited.containsKey(name)) unset.add(name);
            }
            var files = new ArrayList<>(values.texts(Setting.CONFIG_FILE));
            files.add(NativePaths.text(file(run)));
            set.put(Setting.CONFIG_FILE.variable, String.join(":", files));
        } else if (exportsSettings) {
            combination.words().forEach((setting, word) -> set.put(setting.variable, word));
        }
        var changed = new LinkedHashMap<String, String>();
        set.forEach((name, value) -> {
            if (!value.equals(inherited.get(name)) || common.containsKey(name)) {
                changed.put(name, value);
            }
        });
        return new Changes(Collections.unmodifiableMap(changed), Collections.unmodifiableSet(unset));
    }

    void writeFile(int run, Combination combination) {
        if (runCount > MOST_FILES) {
            throw new UserError(
                    "-g would write more than " + MOST_FILES + " files.", "Ask for fewer runs, or drop -g.");
        }
        try {
            Files.createDirectories(folder());
            Files.write(file(run), lines(run, combination));
        } catch (IOException e) {
            throw new UserError(
                    "cannot write " + FileErrors.shown(file(run)) + ": " + FileErrors.reason(e) + ".",
                    "Give -g another folder.");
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

    /** Everything that shaped the run, whether a flag, a variable or another config file gave it. */
    private List<String> lines(int run, Combination combination) {
        var settings = new TreeMap<String, String>();
        config.settings().forEach((name, value) -> settings.put(name, value.text()));
        settings.keySet().removeIf(name -> !isSetting(name) || name.equals(Setting.CONFIG_FILE.variable));
        var exports = new TreeMap<>(config.exports());
        exports.keySet().removeAll(movedToFile(run).keySet());
        movedToFile(run).forEach((name, value) -> {
            boolean isVariable = Setting.ofVariable(name).isPresent() || OtherSettings.contains(name);
            if (!value.isBlank()) (isVariable ? settings : exports).put(name, value);
        });
        for (Setting setting : Setting.values()) {
            if (setting.variable.isEmpty() && !setting.key().isEmpty() && values.isGiven(setting)) {
                settings.put(setting.key(), String.join(";", values.texts(setting)));
            }
        }
        combination.words().keySet().forEach(group -> settings.remove(group.variable));

        var lines = new ArrayList<String>();
        exports.forEach((name, value) -> lines.add(TextConfig.line(TextConfig.ENVIRONMENT + name, value, false)));
        settings.forEach((name, value) -> lines.add(TextConfig.line(name, value, false)));
        combination
                .words()
                .forEach((group, word) -> lines.add(TextConfig.line(group.variable, word, group != Setting.SPEEDUPS)));
        return lines;
    }

    private static boolean isSetting(String name) {
        return Setting.ofKey(name).isPresent() || OtherSettings.contains(name);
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
