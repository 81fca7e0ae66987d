package causal.experiments.code.python;

import causal.core.Location;
import causal.core.LocationInfo;
import causal.core.TerminalText;
import causal.experiments.code.FrameSource;
import causal.experiments.code.elf.ClassScope;
import causal.experiments.code.elf.CodeBlock;
import causal.experiments.code.elf.Scope;
import causal.experiments.protocol.PythonTable;
import causal.shim.Layout;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;

/** The Python code of all the program's processes, as one module in which each code object is a block. */
public final class PythonCode implements FrameSource {
    private static final long CODE_LENGTH = 1L << Layout.PYTHON_CODE_SHIFT;
    /** Another thread's sample can name a code object while the first is still copying it. */
    private static final int NAPS_FOR_A_COPY = 50;

    private static final long NAP_NANOS = 1_000_000;

    private final PythonTable table;
    private final ClassScope scope;
    private final PythonNames names = new PythonNames();
    private List<List<String>> commands = List.of();
    private OwnCode ownCode = new OwnCode(commands);

    public PythonCode(PythonTable table, Scope scope) {
        this.table = table;
        this.scope = new ClassScope(scope);
    }

    @Override
    public int moduleId() {
        return Layout.PYTHON_MODULE;
    }

    @Override
    public boolean isInUse() {
        return table.hasInterpreter();
    }

    /** Where the interpreter is a library, a tiny executable starts it. */
    @Override
    public boolean isMadeOf(int moduleId, Path file) {
        return table.isInterpreter(moduleId)
                || (isInUse()
                        && table.unknownVersion().isEmpty()
                        && String.valueOf(file.getFileName()).matches("python[0-9.]*[dt]*"));
    }

    /** Each script is recorded as a binary of its own. */
    @Override
    public String build() {
        return "python";
    }

    @Override
    public boolean isWarmingUp(long now) {
        return false;
    }

    @Override
    public String scopeAdvice() {
        return "-S takes Python's packages, modules and files, also installed ones, as in -S django.";
    }

    @Override
    public List<String> notes() {
        var notes = new ArrayList<String>();
        if (!table.unknownVersion().isEmpty()) {
            notes.add("Python " + TerminalText.inert(table.unknownVersion())
                    + " is not a version that the profiler knows, so it was profiled as native code."
                    + "\n  Use a release of CPython 3.9 to 3.15 to see the script's own lines.");
        }
        if (table.isFull()) {
            notes.add("the table of sampled Python functions is full, and those that ran later count for their callers."
                    + "\n  Profile a shorter run, or one that generates less code.");
        }
        return notes;
    }

    @Override
    public CodeBlock blockAt(long address) {
        long number = address >>> Layout.PYTHON_CODE_SHIFT;
        long start = number << Layout.PYTHON_CODE_SHIFT;
        long end = start + CODE_LENGTH;
        if (number == Layout.INTERPRETER_LOCK_CODE) {
            var lock = new LocationInfo(Location.function(Location.INTERPRETER_LOCK), "", 0, "", "", "");
            return new CodeBlock(start, end, List.of(new CodeBlock.Range(start, end, List.of(), lock, null, null)));
        }
        List<CodeBlock.Range> ranges = copyOf(number)
                .map(code -> ranges(code, start))
                .filter(found -> !found.isEmpty())
                .orElse(List.of(new CodeBlock.Range(start, end, List.of(), null, null, null)));
        return new CodeBlock(start, end, ranges);
    }

    private Optional<PythonTable.Code> copyOf(long number) {
        for (int naps = 0; naps < NAPS_FOR_A_COPY && table.code(number).isEmpty() && !table.isFull(); naps++)
            LockSupport.parkNanos(NAP_NANOS);
        return table.code(number);
    }

    private List<CodeBlock.Range> ranges(PythonTable.Code code, long start) {
        NavigableMap<Integer, Integer> lines = LineTables.of(code).subMap(0, true, (int) CODE_LENGTH, false);
        if (lines.isEmpty() || code.file().isEmpty()) return List.of();
        String file = code.file();
        String module = names.module(file);
        String function = names.function(code);
        boolean isPlatform = !ownCode().holds(file, module);
        // Glue that a library has generated would hide the name of what it calls.
        if (isPlatform && module.startsWith("<")) return List.of();
        List<String> frames = List.of(function);
        var whole = new LocationInfo(Location.function(function), file, code.firstLine(), function, file, "");
        var ranges = new ArrayList<CodeBlock.Range>();
        lines.forEach((offset, line) -> {
            Integer next = lines.higherKey(offset);
            boolean taken = scope.takes(new ClassScope.Code(
                    file, module, function, file, scope.byLine() ? line : code.firstLine(), isPlatform));
            // Code that is out of scope throughout needs one row, and most is.
            long from = ranges.isEmpty() ? start : start + offset;
            if (!taken && !ranges.isEmpty() && ranges.get(ranges.size() - 1).function() == null)
                from = ranges.remove(ranges.size() - 1).start();
            ranges.add(new CodeBlock.Range(
                    from,
                    start + (next == null ? CODE_LENGTH : next),
                    frames,
                    taken ? whole : null,
                    taken ? new LocationInfo(Location.line(file, line), file, line, function, file, "") : null,
                    null));
        });
        return ranges;
    }

    private OwnCode ownCode() {
        List<List<String>> now = table.commands();
        if (!now.equals(commands)) {
            commands = now;
            ownCode = new OwnCode(now);
        }
        return ownCode;
    }
}
