package causal.experiments.code.elf;

import causal.core.NativePaths;
import causal.experiments.code.go.FunctionTable;
import causal.experiments.code.go.Image;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A module's file and debug file, each part read when it is first needed, and the notes on what went wrong. */
final class ModuleFiles implements AutoCloseable {
    private static final int MOST_NOTES = 6;

    private final String path;
    private final DebugFiles debugFiles;
    private final Set<String> notes = new LinkedHashSet<>();
    private @Nullable ElfFile module;
    private @Nullable ElfFile debugFile;
    private @Nullable SymbolTable symbols;
    private @Nullable DebugInfo debug;
    private @Nullable Functions functions;
    private @Nullable FunctionTable go;
    private boolean goSought;
    private boolean debugFileSought;
    private boolean debugSought;
    private boolean usable;

    ModuleFiles(Path file, String path, Path debugRoot) {
        this.path = path;
        debugFiles = new DebugFiles(debugRoot, this::note);
        try {
            module = ElfFile.open(file);
            if (module.isTruncated()) throw new Unreadable("it is cut short");
            usable = true;
        } catch (Unreadable e) {
            note(Notes.unreadable(e));
        }
    }

    String path() {
        return path;
    }

    String buildId() {
        if (!isUsable() || module == null) return "";
        try {
            String id = module.buildId();
            return id.isEmpty() ? module.codeHash() : id;
        } catch (Unreadable e) {
            note(Notes.unreadable(e));
            return "";
        }
    }

    long codeBytes() {
        if (!isUsable() || module == null) return 0;
        return module.code().stream()
                .mapToLong(span -> span.end() - span.start())
                .sum();
    }

    List<String> neededLibraries() {
        try {
            return isUsable() && module != null ? module.neededLibraries() : List.of();
        } catch (Unreadable e) {
            note(Notes.unreadable(e));
            return List.of();
        }
    }

    /** To be asked before each use: an overwritten file gives wrong names, and a mapped one that shrank SIGBUS. */
    boolean isUsable() {
        if (!usable || module == null) return false;
        if (module.overwritten()
                || (debugFile != null && debugFile.overwritten())
                || (debug != null && debug.overwritten())) {
            note(Notes.OVERWRITTEN);
            usable = false;
        }
        return usable;
    }

    Optional<MachineCode> machineCode() {
        try {
            return isUsable() && module != null ? Optional.of(new MachineCode(module, symbols())) : Optional.empty();
        } catch (Unreadable e) {
            note(Notes.unreadable(e));
            return Optional.empty();
        }
    }

    /** Empty if the file has no table of Go functions that can be read, or the answer would rest on a damaged part. */
    <T> Optional<T> withGo(Function<FunctionTable, Optional<T>> question) {
        try {
            if (!goSought && isUsable() && module != null) {
                goSought = true;
                if (module.section(".go.buildinfo").isPresent())
                    go = FunctionTable.in(imageOf(module)).orElse(null);
            }
            return go != null && isUsable() ? question.apply(go) : Optional.empty();
        } catch (IndexOutOfBoundsException | Unreadable e) {
            note(Notes.DAMAGED_GO_TABLE);
            return Optional.empty();
        }
    }

    private static Image imageOf(ElfFile file) {
        return new Image(file.loaded().stream()
                .map(each ->
                        new Image.Section(each.name(), each.addresses().start(), each.size(), () -> file.bytesOf(each)))
                .toList());
    }

    SymbolTable symbols() {
        if (symbols == null) symbols = usable && module != null ? readSymbols(module) : new SymbolTable();
        return symbols;
    }

    private SymbolTable readSymbols(ElfFile own) {
        return readSymbols(own, own, ".symtab")
                .or(() -> debugFile(own).flatMap(holder -> readSymbols(own, holder, ".symtab")))
                .or(() -> readSymbols(own, own, ".dynsym"))
                .orElseGet(SymbolTable::new);
    }

    private Optional<SymbolTable> readSymbols(ElfFile own, ElfFile holder, String section) {
        try {
            return holder.section(section).map(table -> new SymbolTable(own, holder, table));
        } catch (Unreadable e) {
            note("cannot read its symbols: " + e.getMessage() + ". Build it again.");
            return Optional.empty();
        }
    }

    private Optional<ElfFile> debugFile(ElfFile own) {
        if (!debugFileSought)
            debugFile = debugFiles.of(own, NativePaths.of(path)).orElse(null);
        debugFileSought = true;
        return Optional.ofNullable(debugFile);
    }

    Optional<DebugInfo> debug() {
        ElfFile own = module;
        if (!debugSought && usable && own != null) {
            debugSought = true;
            try {
                debug = Optional.of(own)
                        .filter(ModuleFiles::hasDwarf)
                        .or(() -> debugFile(own).filter(ModuleFiles::hasDwarf))
                        .map(file -> new DebugInfo(own, file, debugFiles, this::note))
                        .orElse(null);
            } catch (Unreadable e) {
                note(Notes.damaged(e));
            }
        }
        return Optional.ofNullable(debug);
    }

    private static boolean hasDwarf(ElfFile file) {
        return file.section(".debug_info").isPresent();
    }

    Functions functions(DebugInfo of) {
        if (functions == null) functions = new Functions(of, symbols());
        return functions;
    }

    /** The same module with nothing read yet, for a search whose memory is to be given back. */
    ModuleFiles reopened() {
        return new ModuleFiles(module == null ? NativePaths.of(path) : module.self(), path, debugFiles.root());
    }

    void note(String text) {
        if (notes.size() < MOST_NOTES) notes.add(path + ": " + text);
    }

    List<String> notes() {
        return List.copyOf(notes);
    }

    @Override
    public void close() {
        usable = false;
        if (debug != null) debug.close();
        if (debugFile != null) debugFile.close();
        if (module != null) module.close();
        go = null;
        debug = null;
        debugFile = null;
        module = null;
    }
}
