package causal.experiments.launch;

import causal.core.NativePaths;
import causal.core.UserError;
import causal.experiments.cli.RunSettings;
import causal.experiments.system.Libc;
import causal.shim.Layout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The changes to the program's environment. */
public final class Preload {
    private static final Map<Path, String> SAFE_PATHS = new HashMap<>();

    private final Map<String, String> inherited;
    private final Map<String, String> set;
    private final List<String> unset;

    /** Only what the user's settings ask for. */
    public Preload(Map<String, String> inherited, RunSettings settings) {
        this.inherited = inherited;
        set = new HashMap<>(settings.environment());
        unset = List.copyOf(settings.unset());
    }

    /** A file that was installed with the driver. */
    public static Path installed(String name) {
        return Path.of(System.getProperty("causal.lib"), name);
    }

    /** Adds the shim, after whatever the user preloads. */
    public void addShim(String regionAddress) {
        Path shim = installed("librocprof-sys-causal-shim.so");
        if (!Files.isReadable(shim))
            throw new UserError(shim + " is missing or unreadable.", "Install rocprof-sys-causal again.");
        set.put(Layout.SHARED_MEMORY_VARIABLE, regionAddress);
        set.put(
                Layout.FORBIDDEN_CALLS_VARIABLE,
                inherited.getOrDefault(Layout.FORBIDDEN_CALLS_VARIABLE, "0".repeat(Layout.SYSTEM_CALLS / 4)));
        append("LD_PRELOAD", withoutSeparators(shim));
        // For programs that were linked against AMD's or Coz's library.
        append("LD_LIBRARY_PATH", withoutSeparators(installed("compat")));
        // The address sanitizer would refuse to run unless it is the first library.
        append("ASAN_OPTIONS", "verify_asan_link_order=0");
    }

    /** NAME=VALUE to set and NAME to unset. */
    public List<String> changes() {
        var changes = new ArrayList<>(unset);
        set.forEach((name, value) -> changes.add(name + "=" + value));
        return changes;
    }

    public boolean has(String name) {
        return set.containsKey(name) || inherited.containsKey(name);
    }

    /** Adds an item to a list that colons separate. */
    public void append(String name, String item) {
        String before = set.getOrDefault(name, inherited.getOrDefault(name, ""));
        if (!List.of(before.split("[: ]", -1)).contains(item))
            set.put(name, before.isEmpty() ? item : before + ":" + item);
    }

    /** The loader splits its lists at spaces and colons, and knows no quoting; a descriptor of ours has neither. */
    public static String withoutSeparators(Path file) {
        if (!file.toString().matches("(?s).*[ :;$].*")) return NativePaths.text(file);
        return SAFE_PATHS.computeIfAbsent(
                file,
                path -> "/proc/" + ProcessHandle.current().pid() + "/fd/"
                        + Libc.open(NativePaths.text(path), Libc.O_RDONLY));
    }
}
