package causal.experiments.code.elf;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import causal.core.Location;
import causal.core.LocationInfo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A folder with the sample sources, in which tests run real toolchains and open what they make. */
abstract class Workshop {
    private static final Path SOURCES = Path.of("src/test/programs/debuginfo");
    private static final Map<String, String> OPTIONAL_TOOLS = Map.of(
            "clang",
            "clang",
            "lld",
            "lld",
            "gfortran",
            "gfortran",
            "rustc",
            "rustc",
            "dwz",
            "dwz",
            "aarch64-linux-gnu-gcc",
            "gcc-aarch64-linux-gnu");

    private final List<NativeModule> opened = new ArrayList<>();

    Path folder;

    @BeforeEach
    void copySources(@TempDir Path temporary) throws IOException {
        folder = temporary.toRealPath();
        try (Stream<Path> sources = Files.list(SOURCES)) {
            for (Path source : sources.toList()) Files.copy(source, folder.resolve(source.getFileName()));
        }
    }

    @AfterEach
    void closeModules() {
        opened.forEach(NativeModule::close);
    }

    /** Runs a shell script in the folder, and skips the test if it names a tool that is missing. */
    String sh(String script) {
        OPTIONAL_TOOLS.forEach((tool, debianPackage) -> assumeTrue(
                !script.contains(tool)
                        || Arrays.stream(System.getenv("PATH").split(":", -1))
                                .anyMatch(bin -> Files.isExecutable(Path.of(bin, tool))),
                tool + " is missing: install " + debianPackage));
        try {
            ProcessBuilder builder = new ProcessBuilder("sh", "-ec", script).directory(folder.toFile());
            Process process = builder.redirectErrorStream(true).start();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            assertThat(process.waitFor()).as("%s%n%s", script, output).isZero();
            return output;
        } catch (IOException | InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    /** The address of each copy of MARK(name), by the binary's own labels. */
    List<Long> marks(String binary, String name) {
        List<Long> addresses = symbols(binary, "mark_" + name + "_\\d+");
        assertThat(addresses).as("labels of %s", name).isNotEmpty();
        return addresses;
    }

    long mark(String binary, String name) {
        return marks(binary, name).get(0);
    }

    List<Long> symbols(String binary, String pattern) {
        return sh("nm '" + binary + "'")
                .lines()
                .filter(line -> line.matches("\\p{XDigit}+ . " + pattern))
                .map(line -> Long.parseLong(line.substring(0, 16), 16))
                .toList();
    }

    /** The full name of the first line of the source that holds the text. */
    String lineWith(String source, String text) {
        try {
            List<String> lines = Files.readAllLines(folder.resolve(source));
            int index = IntStream.range(0, lines.size())
                    .filter(i -> lines.get(i).contains(text))
                    .findFirst()
                    .orElseThrow();
            return folder.resolve(source) + ":" + (index + 1);
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }

    /** A scope from flags such as {@code "-S", "a.c"}. */
    static Scope scope(Location.Kind mode, String... flags) {
        List<List<String>> values = Stream.of("-B", "-BE", "-S", "-SE", "-F", "-FE")
                .map(flag -> IntStream.range(0, flags.length - 1)
                        .filter(i -> flags[i].equals(flag))
                        .mapToObj(i -> flags[i + 1])
                        .toList())
                .toList();
        boolean defaults = !List.of(flags).contains("no default excludes");
        return new Scope(
                new ScopeRules(
                        values.get(0),
                        values.get(1),
                        values.get(2),
                        values.get(3),
                        values.get(4),
                        values.get(5),
                        defaults),
                mode);
    }

    static Scope byLine(String... flags) {
        return scope(Location.Kind.LINE, flags);
    }

    static Scope byFunction(String... flags) {
        return scope(Location.Kind.FUNCTION, flags);
    }

    NativeModule open(String binary) {
        return open(binary, true, byLine());
    }

    NativeModule open(String binary, boolean executable, Scope scope) {
        Path file = folder.resolve(binary);
        return closedLater(NativeModule.open(file, file.toString(), executable, scope));
    }

    NativeModule closedLater(NativeModule module) {
        opened.add(module);
        return module;
    }

    static CodeBlock.Range rangeAt(NativeModule module, long address) {
        return module.blockAt(address).ranges().stream()
                .filter(range -> range.start() <= address && address < range.end())
                .findFirst()
                .orElseThrow();
    }

    static String lineAt(NativeModule module, long address) {
        return name(rangeAt(module, address).line());
    }

    static String functionAt(NativeModule module, long address) {
        return name(rangeAt(module, address).function());
    }

    /** Empty for none. */
    static String name(LocationInfo info) {
        return info == null ? "" : info.location().name();
    }

    /** Every range of the module, checking on the way that blocks and ranges leave no gap and never overlap. */
    static List<CodeBlock.Range> allRanges(NativeModule module) {
        List<CodeBlock.Range> ranges = new ArrayList<>();
        for (long address = 0; address < Long.MAX_VALUE; ) {
            CodeBlock block = module.blockAt(address);
            assertThat(block.start()).isEqualTo(address);
            for (CodeBlock.Range range : block.ranges()) {
                assertThat(range.start()).isEqualTo(address).isLessThan(range.end());
                address = range.end();
                ranges.add(range);
            }
            assertThat(block.end()).isEqualTo(address).isGreaterThan(block.start());
        }
        return ranges;
    }

    /** For app.c and other.c; {@code labelled} is the same build before it was stripped. */
    void assertRightLines(NativeModule module, String labelled) {
        for (String name : List.of("step", "work", "rare", "twin_of_app", "main", "other")) {
            String expected = lineWith(name.equals("other") ? "other.c" : "app.c", "MARK(" + name + ")");
            for (long address : marks(labelled, name))
                assertThat(lineAt(module, address)).isEqualTo(expected);
        }
        List<CodeBlock.Range> steps =
                marks(labelled, "step").stream().map(at -> rangeAt(module, at)).toList();
        assertThat(steps).extracting(range -> name(range.function())).containsOnly("step");
        assertThat(steps)
                .extracting(CodeBlock.Range::frames)
                .containsExactlyInAnyOrder(List.of("step"), List.of("work", "step"), List.of("main", "step"));
        assertThat(steps)
                .extracting(range -> name(range.inlinedAt()))
                .containsExactlyInAnyOrder("", lineWith("app.c", "first call"), lineWith("app.c", "second call"));
        assertThat(steps.get(0).function().file() + ":"
                        + steps.get(0).function().line())
                .isEqualTo(lineWith("app.c", "long step("));
        assertThat(functionAt(module, mark(labelled, "rare"))).isEqualTo("work");
        assertThat(module.entriesOf("step")).hasSize(3);
        assertThat(module.notes()).isEmpty();
    }
}
