package causal.experiments.sampling;

import causal.core.Location;
import causal.core.NativePaths;
import causal.experiments.debuginfo.CodeBlock;
import causal.experiments.debuginfo.NativeModule;
import causal.experiments.debuginfo.Scope;
import causal.experiments.debuginfo.ScopeRules;
import causal.experiments.jvm.JavaCode;
import causal.experiments.region.ModuleTable;
import causal.experiments.region.Region;
import causal.experiments.system.ProcFiles;
import causal.shim.Layout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;

/** The program's executables and libraries, each opened when it is first asked about. */
public final class Modules implements AutoCloseable {
    private static final ScopeRules NO_FLAGS =
            new ScopeRules(List.of(), List.of(), List.of(), List.of(), List.of(), List.of(), true);

    private static final ScopeRules NO_BINARY =
            new ScopeRules(List.of(), List.of(".*"), List.of(), List.of(), List.of(), List.of(), true);

    private final ModuleTable table;
    private final HeldFiles held;
    private final JavaCode java;
    private final Scope scope;
    private final Map<Integer, Optional<NativeModule>> opened = new HashMap<>();

    public Modules(Region region, JavaCode java, Scope scope) {
        this.java = java;
        table = new ModuleTable(region);
        held = new HeldFiles(region);
        this.scope = scope;
    }

    /** Empty for code that has no file, and for an id that nobody has listed. */
    public Optional<NativeModule> get(int id) {
        Optional<NativeModule> known = opened.get(id);
        if (known != null) return known;
        Optional<ModuleTable.Entry> entry = table.get(id);
        if (entry.isEmpty()) return Optional.empty();
        Optional<NativeModule> module =
                open(entry.get(), held.fileOf(id), scope, entry.get().executable());
        opened.put(id, module);
        return module;
    }

    Optional<CodeBlock> blockAt(int id, long address) {
        if (id == Layout.JAVA_MODULE) return Optional.of(java.blockAt(address));
        return get(id).map(module -> module.blockAt(address));
    }

    /** Where a process has the module's address; 0 if nowhere. Only position-independent files start at 0. */
    long addressIn(int pid, int id, long address) {
        String inode =
                table.get(id).map(entry -> Long.toUnsignedString(entry.inode())).orElse("");
        for (String line : ProcFiles.read("/proc/" + pid + "/maps").split("\n", -1)) {
            String[] fields = line.split(" +", 6);
            if (fields.length < 6 || !fields[4].equals(inode)) continue;
            long start = Long.parseUnsignedLong(fields[0].substring(0, fields[0].indexOf('-')), 16);
            return address >= start ? address : start + address;
        }
        return 0;
    }

    public boolean isEmpty() {
        return table.count() == 0;
    }

    public List<String> notes() {
        var notes = new ArrayList<String>();
        for (Optional<NativeModule> module : opened.values()) module.ifPresent(each -> notes.addAll(each.notes()));
        return notes;
    }

    /** Present if the scope flags match no code that any process has loaded. */
    public Optional<String> explainEmptyScope() {
        // Only the Java code that has been sampled is known, so the flags may yet match some.
        if (java.hasJvm()) return Optional.empty();
        var all = new ArrayList<NativeModule>();
        for (int id = 1, count = table.count(); id <= count; id++) get(id).ifPresent(all::add);
        return all.isEmpty() ? Optional.empty() : NativeModule.explainEmptyScope(all, scope);
    }

    /**
     * Names the code under study: the user's own files, so that the shells and tools that happen to run beside them do
     * not count, or else the command's executable. The processes' maps show libraries that have not been sampled yet.
     */
    public String build(Collection<Integer> pids) {
        var entries = new HashMap<String, ModuleTable.Entry>();
        for (int pid : pids) {
            for (String line : ProcFiles.read("/proc/" + pid + "/maps").split("\n", -1)) {
                String[] fields = line.split(" +", 6);
                if (fields.length < 6 || !fields[1].contains("x") || !fields[5].startsWith("/")) continue;
                entries.put(fields[5], new ModuleTable.Entry(fields[5], Long.parseUnsignedLong(fields[4]), false, pid));
            }
        }
        var files = new HashMap<ModuleTable.Entry, Path>();
        for (int id = 1, count = table.count(); id <= count; id++) {
            ModuleTable.Entry entry = table.get(id).orElse(null);
            if (entry == null) continue;
            entries.put(entry.path(), entry);
            held.fileOf(id).ifPresent(file -> files.put(entry, file));
        }
        Scope own = new Scope(NO_FLAGS, Location.Kind.LINE);
        NavigableSet<String> builds = new TreeSet<>();
        for (ModuleTable.Entry entry : entries.values()) {
            if (entry.path().matches("(/usr)?/(s?bin|libexec)/.*")) continue;
            open(entry, Optional.ofNullable(files.get(entry)), own, false).ifPresent(module -> {
                try (module) {
                    if (module.inScope() && !module.buildId().isEmpty()) builds.add(module.buildId());
                }
            });
        }
        java.build().ifPresent(builds::add);
        if (builds.isEmpty()) get(1).ifPresent(module -> builds.add(module.buildId()));
        return builds.size() == 1 ? builds.first() : digest(builds);
    }

    private static String digest(NavigableSet<String> builds) {
        long hash = 0;
        for (char c : String.join(" ", builds).toCharArray()) hash = hash * 1_099_511_628_211L + c;
        return Long.toHexString(hash);
    }

    private static Optional<NativeModule> open(
            ModuleTable.Entry entry, Optional<Path> heldFile, Scope scope, boolean asExecutable) {
        if (!entry.path().startsWith("/")) return Optional.empty();
        Path path;
        try {
            path = NativePaths.of(entry.path());
        } catch (InvalidPathException e) {
            return Optional.empty();
        }
        // A file that has been replaced since it was loaded describes other code.
        Path file = heldFile.orElse(ProcFiles.inode(path) == entry.inode() ? path : Path.of("/proc/self/replaced"));
        boolean launchesJvm = entry.executable() && Files.exists(path.resolveSibling("../lib/libjli.so"));
        Scope applied = launchesJvm ? new Scope(NO_BINARY, Location.Kind.LINE) : scope;
        return Optional.of(NativeModule.open(file, realName(file, path), asExecutable, applied));
    }

    /** Without links, and for a memfd not the number of its descriptor. */
    private static String realName(Path file, Path path) {
        try {
            return file.startsWith("/proc/self/fd")
                    ? NativePaths.text(Files.readSymbolicLink(file)).replaceFirst(" \\(deleted\\)$", "")
                    : NativePaths.text(path.toRealPath());
        } catch (IOException e) {
            return NativePaths.text(path.normalize());
        }
    }

    @Override
    public void close() {
        for (Optional<NativeModule> module : opened.values()) module.ifPresent(NativeModule::close);
        held.close();
    }
}
