package causal.experiments.code;

import causal.core.Location;
import causal.core.NativePaths;
import causal.core.NativeText;
import causal.experiments.code.elf.CodeBlock;
import causal.experiments.code.elf.Front;
import causal.experiments.code.elf.NativeModule;
import causal.experiments.code.elf.Scope;
import causal.experiments.code.elf.ScopeRules;
import causal.experiments.protocol.ModuleTable;
import causal.experiments.protocol.SharedMemory;
import causal.experiments.system.Mapping;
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
import java.util.UUID;

/** The program's executables and libraries, each opened when it is first asked about. */
public final class Modules implements AutoCloseable {
    private static final ScopeRules NO_FLAGS =
            new ScopeRules(List.of(), List.of(), List.of(), List.of(), List.of(), List.of(), true);

    /** All of a runtime's own code. */
    private static final CodeBlock UNNAMED = new CodeBlock(
            0, Integer.MAX_VALUE, List.of(new CodeBlock.Range(0, Integer.MAX_VALUE, List.of(), null, null, null)));

    private final ModuleTable table;
    private final HeldFiles held;
    private final List<FrameSource> sources;
    private final Scope scope;
    private final Map<Integer, String> fileNames = new HashMap<>();
    private final Map<Integer, Optional<NativeModule>> opened = new HashMap<>();
    private final List<Front> fronts = new ArrayList<>();
    private int searchedForFronts;

    public Modules(SharedMemory shared, List<FrameSource> sources, Scope scope) {
        this.sources = sources;
        table = new ModuleTable(shared);
        held = new HeldFiles(table);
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
        if (module.isPresent() && !module.get().inScope() && isBehindAFront(id, entry.get(), module.get())) {
            module.get().close();
            module = open(entry.get(), held.fileOf(id), scope, true);
        }
        opened.put(id, module);
        return module;
    }

    private boolean isBehindAFront(int id, ModuleTable.Entry entry, NativeModule library) {
        if (entry.executable() || scope.namesCode() || isRuntime(id, entry)) return false;
        while (searchedForFronts < table.count()) {
            ModuleTable.Entry next = table.get(searchedForFronts + 1).orElse(null);
            if (next == null) break;
            searchedForFronts++;
            if (next.executable()) get(searchedForFronts).flatMap(Front::of).ifPresent(fronts::add);
        }
        return fronts.stream().anyMatch(front -> front.handsOverTo(baseName(entry), library));
    }

    private static String baseName(ModuleTable.Entry entry) {
        return entry.path().substring(entry.path().lastIndexOf('/') + 1);
    }

    /** Empty for a runtime, whose time is that of the code that it runs. */
    String fileName(int id) {
        if (isRuntime(id) && !scope.namesBinaries()) return "";
        return fileNames.computeIfAbsent(
                id, key -> table.get(id).map(Modules::baseName).orElse(""));
    }

    /** Whether a code address can have this id. */
    boolean isPossible(int id) {
        return (id >= 1 && id < Layout.MAX_MODULES) || sources.stream().anyMatch(source -> source.moduleId() == id);
    }

    public boolean isWarmingUp(long now) {
        return sources.stream().anyMatch(source -> source.isWarmingUp(now));
    }

    /** The runtimes that the program has. */
    public List<FrameSource> sourcesInUse() {
        return sources.stream().filter(FrameSource::isInUse).toList();
    }

    Optional<CodeBlock> blockAt(int id, long address) {
        for (FrameSource source : sources) {
            if (source.moduleId() == id) return Optional.of(source.blockAt(address));
        }
        if (isRuntime(id)
                && !(scope.namesCode() && get(id).filter(NativeModule::inScope).isPresent()))
            return Optional.of(UNNAMED);
        return get(id).map(module -> module.blockAt(address));
    }

    private boolean isRuntime(int id) {
        return table.get(id).filter(entry -> isRuntime(id, entry)).isPresent();
    }

    private boolean isRuntime(int id, ModuleTable.Entry entry) {
        try {
            return sources.stream().anyMatch(source -> source.isMadeOf(id, NativePaths.of(entry.path())));
        } catch (InvalidPathException e) {
            return false;
        }
    }

    /** Where a process has the module's address; 0 if nowhere. Only position-independent files start at 0. */
    long addressIn(int pid, int id, long address) {
        long inode = table.get(id).map(ModuleTable.Entry::inode).orElse(0L);
        for (Mapping mapping : Mapping.in(pid)) {
            if (mapping.inode() == inode) return address >= mapping.start() ? address : mapping.start() + address;
        }
        return 0;
    }

    public boolean isEmpty() {
        return table.count() == 0;
    }

    public List<String> runtimeNotes() {
        return sources.stream().flatMap(source -> source.notes().stream()).toList();
    }

    public List<String> notes() {
        var notes = new ArrayList<String>();
        opened.forEach((id, module) -> {
            if (!isRuntime(id) || scope.namesBinaries()) module.ifPresent(each -> notes.addAll(each.notes()));
        });
        return notes;
    }

    /** Present if the scope flags match no code that any process has loaded. */
    public Optional<String> explainEmptyScope() {
        // Of a runtime only the code that has been sampled is known, so the flags may yet match some.
        if (!sourcesInUse().isEmpty()) return Optional.empty();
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
            for (Mapping mapping : Mapping.in(pid)) {
                if (mapping.isCode())
                    entries.put(mapping.path(), new ModuleTable.Entry(mapping.path(), mapping.inode(), false, pid));
            }
        }
        var files = new HashMap<ModuleTable.Entry, Path>();
        for (int id = 1, count = table.count(); id <= count; id++) {
            ModuleTable.Entry entry = table.get(id).orElse(null);
            if (entry == null) continue;
            entries.put(entry.path(), entry);
            if (isRuntime(id, entry)) entries.remove(entry.path());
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
        sourcesInUse().forEach(source -> builds.add(source.build()));
        if (builds.isEmpty()) get(1).ifPresent(module -> builds.add(module.buildId()));
        return builds.size() == 1
                ? builds.first()
                : UUID.nameUUIDFromBytes(NativeText.bytes(String.join(" ", builds)))
                        .toString();
    }

    private Optional<NativeModule> open(
            ModuleTable.Entry entry, Optional<Path> heldFile, Scope scope, boolean asExecutable) {
        if (!entry.path().startsWith("/")) return Optional.empty();
        Path path;
        try {
            path = NativePaths.of(entry.path());
        } catch (InvalidPathException e) {
            return Optional.empty();
        }
        Path file = heldFile.orElse(ProcFiles.inode(path) == entry.inode() ? path : HeldFiles.GONE);
        return Optional.of(NativeModule.open(file, realName(file, path), asExecutable, scope));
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
