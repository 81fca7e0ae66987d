package causal.experiments.code.jvm;

import causal.core.Location;
import causal.core.LocationInfo;
import causal.experiments.code.FrameSource;
import causal.experiments.code.elf.ClassScope;
import causal.experiments.code.elf.CodeBlock;
import causal.experiments.code.elf.Scope;
import causal.experiments.protocol.JavaTable;
import causal.shim.Layout;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** The Java code of all the program's JVMs, as one module in which each method is a block. */
public final class JavaCode implements FrameSource {
    private static final String AGENT = "librocprof-sys-causal-jvm.so";
    private static final String COLLECTOR = "[garbage collector]";
    private static final long METHOD_LENGTH = 1L << Layout.JAVA_METHOD_SHIFT;
    /** The agent describes a method just after its first sample, unless a collection holds it up. */
    private static final long PATIENCE_NANOS = 500_000_000;

    private static final long NAP_NANOS = 1_000_000;
    private static final List<String> SOURCE_ROOTS = List.of(
            "", "src", "src/main/java", "src/test/java", "src/main/kotlin", "src/test/kotlin", "src/main/scala");

    private final JavaTable table;
    private final WarmUp warmUp;
    private final ClassScope scope;
    private final Map<List<String>, String> sourceFiles = new HashMap<>();
    private long patienceNanos = PATIENCE_NANOS;

    /** Also tells the shim where the agent is, so call it before the program starts. */
    public JavaCode(JavaTable table, Scope scope, boolean userWaits, Consumer<String> notes) {
        warmUp = new WarmUp(table, userWaits, notes);
        this.table = table;
        this.scope = new ClassScope(scope);
        String jar = Rewriter.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toString();
        table.offerAgent(Path.of(URI.create(jar)).resolveSibling(AGENT).toString(), jar);
    }

    @Override
    public int moduleId() {
        return Layout.JAVA_MODULE;
    }

    @Override
    public boolean isInUse() {
        return table.jvmCount() > 0 || table.hasFailedJvm();
    }

    @Override
    public boolean isMadeOf(int moduleId, Path file) {
        return file.resolveSibling("").endsWith("bin") && Files.exists(file.resolveSibling("../lib/libjli.so"));
    }

    @Override
    public String build() {
        return ClassPaths.fingerprint(table.jvms());
    }

    @Override
    public boolean isWarmingUp(long now) {
        warmUp.review(now);
        return !warmUp.isOver();
    }

    @Override
    public String scopeAdvice() {
        return "-S takes packages, classes and source files, also the JDK's.";
    }

    @Override
    public List<String> notes() {
        var notes = new ArrayList<String>();
        if (table.hasFailedJvm()) {
            notes.add("a JVM could not be profiled, so its Java code is out of scope.\n  Use HotSpot 17 or newer.");
        }
        if (table.isFull()) {
            notes.add("the table of sampled Java methods is full, and those that ran later are out of scope."
                    + "\n  Profile fewer JVMs in one run.");
        }
        return notes;
    }

    @Override
    public CodeBlock blockAt(long address) {
        long number = address >>> Layout.JAVA_METHOD_SHIFT;
        long start = number << Layout.JAVA_METHOD_SHIFT;
        long end = start + METHOD_LENGTH;
        if (number == Layout.COLLECTOR_METHOD) {
            var collector = new LocationInfo(Location.function(COLLECTOR), "", 0, COLLECTOR, "", "");
            boolean taken = scope.takes(new ClassScope.Code("", "", COLLECTOR, "", 0, false));
            var range = new CodeBlock.Range(start, end, List.of(COLLECTOR), taken ? collector : null, null, null);
            return new CodeBlock(start, end, List.of(range));
        }
        List<CodeBlock.Range> ranges = JavaMethod.parse(description(number))
                .map(method -> ranges(method, start))
                .orElse(List.of(new CodeBlock.Range(start, end, List.of(), null, null, null)));
        return new CodeBlock(start, end, ranges);
    }

    private String description(long number) {
        for (; ; patienceNanos -= NAP_NANOS) {
            Optional<String> text = table.method(number);
            if (text.isPresent()) patienceNanos = Math.min(PATIENCE_NANOS, patienceNanos + NAP_NANOS);
            if (text.isPresent() || patienceNanos <= 0 || table.isFull()) return text.orElse("");
            LockSupport.parkNanos(NAP_NANOS);
        }
    }

    private List<CodeBlock.Range> ranges(JavaMethod method, long start) {
        var lines = new TreeMap<>(method.source().isEmpty() ? Map.<Integer, Integer>of() : method.lines());
        int firstLine = lines.isEmpty() ? 0 : lines.firstEntry().getValue();
        lines.putIfAbsent(0, firstLine);
        List<String> frames = List.of(method.function());
        var ranges = new ArrayList<CodeBlock.Range>();
        lines.forEach((index, line) -> {
            Integer next = lines.higherKey(index);
            boolean taken = scope.takes(new ClassScope.Code(
                    method.origin(),
                    method.className(),
                    method.function(),
                    method.source(),
                    scope.byLine() ? line : firstLine,
                    method.isPlatform()));
            // A method that is out of scope throughout needs one row, and most are.
            long from = start + index;
            if (!taken && !ranges.isEmpty() && ranges.get(ranges.size() - 1).function() == null)
                from = ranges.remove(ranges.size() - 1).start();
            ranges.add(new CodeBlock.Range(
                    from,
                    start + (next == null ? METHOD_LENGTH : next),
                    frames,
                    taken ? info(Location.function(method.function()), method, firstLine) : null,
                    taken && line > 0 ? info(Location.line(method.source(), line), method, line) : null,
                    null));
        });
        return ranges;
    }

    private LocationInfo info(Location location, JavaMethod method, int line) {
        String file = sourceFiles.computeIfAbsent(List.of(method.origin(), method.source()), key -> findSource(method));
        return new LocationInfo(location, file, line, method.function(), method.origin(), "");
    }

    /** A class file holds no folder, so this tries the usual ones above the class's jar or folder. */
    private static String findSource(JavaMethod method) {
        if (!method.origin().startsWith("/") || method.source().isEmpty()) return method.source();
        try {
            for (Path folder = Path.of(method.origin()); folder != null; folder = folder.getParent()) {
                for (String root : SOURCE_ROOTS) {
                    Path file = folder.resolve(root).resolve(method.source());
                    if (Files.isRegularFile(file)) return file.toString();
                }
            }
            return method.source();
        } catch (InvalidPathException e) {
            return method.source();
        }
    }
}
