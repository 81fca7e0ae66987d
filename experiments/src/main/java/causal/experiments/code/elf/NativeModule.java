package causal.experiments.code.elf;

import causal.experiments.code.go.FunctionTable;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * An executable or library, read as far as it is asked about. Addresses are the file's own virtual addresses. Any
 * thread may call it, given a megabyte of stack for libdw.
 */
public final class NativeModule implements AutoCloseable {
    private final ModuleFiles files;
    private final boolean inScope;
    private final Blocks blocks;
    private String buildId = "";

    NativeModule(ModuleFiles files, boolean executable, Scope scope) {
        this.files = files;
        inScope = scope.takesBinary(files.path(), executable);
        blocks = new Blocks(files, scope);
    }

    /**
     * Never throws for an unreadable or damaged file: its blocks then have no names, and {@link #notes} says why.
     *
     * @param file where to read it; it is held open, so the path may go away
     * @param path what users know it by
     * @param executable whether it is some process's main program
     */
    public static NativeModule open(Path file, String path, boolean executable, Scope scope) {
        return new NativeModule(new ModuleFiles(file, path, DebugFiles.SYSTEM_ROOT), executable, scope);
    }

    /** Throws a {@code UserError} with the install command if libdw is missing. */
    public static void requireLibdw() {
        Libdw.require();
    }

    /** By the binary scope alone. */
    public boolean inScope() {
        return inScope;
    }

    /** The GNU build id, else a hash of the code; empty for a file that cannot be read. */
    public synchronized String buildId() {
        if (buildId.isEmpty()) buildId = files.buildId();
        return buildId;
    }

    /**
     * The function, or its hot or cold part, around the address; for code without a symbol, the gap between symbols.
     * Its locations have no source text: see {@link SourceText}.
     */
    public synchronized CodeBlock blockAt(long address) {
        return inScope ? blocks.inScope(address) : blocks.outOfScope(address);
    }

    /** What limits the profile of a module in scope, each with its path. More may come as blocks are read. */
    public synchronized List<String> notes() {
        return inScope ? files.notes() : List.of();
    }

    synchronized <T> T withFiles(Function<ModuleFiles, T> question) {
        return question.apply(files);
    }

    /**
     * Where to count so that each execution of a function, or of {@code FILE:LINE}, counts once. Empty if
     * it is not here. The scope plays no part.
     */
    public List<Long> entriesOf(String place) {
        return entriesOfEach(List.of(place)).get(0);
    }

    /** The same for several places, in their order. A file outside the scope is read once for them all. */
    public synchronized List<List<Long>> entriesOfEach(List<String> places) {
        if (!files.isUsable()) return Collections.nCopies(places.size(), List.of());
        if (inScope)
            return places.stream().map(place -> Entries.of(place, files)).toList();
        try (ModuleFiles once = files.reopened()) {
            return places.stream().map(place -> Entries.of(place, once)).toList();
        }
    }

    /** Empty if the file cannot be read. The answer must not keep the code, whose memory is given back. */
    public synchronized <T> Optional<T> withMachineCode(Function<MachineCode, T> question) {
        if (!files.isUsable()) return Optional.empty();
        try (ModuleFiles once = files.reopened()) {
            return once.machineCode().map(question);
        }
    }

    /** The same, and empty too if the file holds no Go code. */
    public synchronized <T> Optional<T> withGo(BiFunction<FunctionTable, MachineCode, T> question) {
        return files.withGo(table -> withMachineCode(code -> question.apply(table, code)));
    }

    /** The cause and, on a second line, the remedy, if the scope flags match no code at all in these modules. */
    public static Optional<String> explainEmptyScope(List<NativeModule> modules, Scope scope) {
        return new EmptyScope(modules, scope).explain();
    }

    @Override
    public synchronized void close() {
        files.close();
    }
}
