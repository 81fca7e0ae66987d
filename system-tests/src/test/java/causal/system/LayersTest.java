package causal.system;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which C file may use which, judged by its includes and by the symbols that its object file needs. */
class LayersTest {
    private static final Path SOURCES = Product.ROOT.resolve("native-shim/src");
    private static final Path OBJECTS = Product.ROOT.resolve("native-shim/target/cmake/CMakeFiles");
    private static final List<String> LOWEST_FIRST = List.of(
            "protocol",
            "platform",
            "loader",
            "unwind",
            "delay",
            "points",
            "sampling",
            "interpose",
            "runtimes",
            "lifecycle");
    private static final Pattern INCLUDE = Pattern.compile("(?m)^#include \"(.+)\"");

    @Test
    void aFolderOfTheShimUsesOnlyThoseBelowIt() throws IOException {
        Map<Path, Set<Path>> uses = uses("shim", "rocprof-sys-causal-shim");
        assertThat(uses.keySet().stream().map(LayersTest::folder)).hasSameElementsAs(LOWEST_FIRST);
        uses.forEach((file, used) ->
                assertThat(used).as("what %s uses", file).allMatch(other -> level(other) <= level(file)));
    }

    @Test
    void noRuntimeUsesAnotherAndNothingElseUsesOne() throws IOException {
        uses("shim", "rocprof-sys-causal-shim")
                .forEach((file, used) -> assertThat(used)
                        .as("what %s uses", file)
                        .allMatch(other -> !other.getParent().getParent().endsWith("runtimes")
                                || other.getParent().equals(file.getParent())));
    }

    @ParameterizedTest
    @CsvSource({"shim, rocprof-sys-causal-shim", "agent, rocprof-sys-causal-jvm", "starter, rocprof-sys-causal"})
    void noFilesFormACircle(String folder, String target) throws IOException {
        Map<Path, Set<Path>> left = uses(folder, target);
        assertThat(left.values())
                .anyMatch(used -> used.stream().anyMatch(file -> file.toString().endsWith(".c")));
        for (int round = left.size(); round > 0; round--) {
            left.values().removeIf(used -> Collections.disjoint(used, left.keySet()));
        }
        assertThat(left.keySet()).as("files on or above a circle").isEmpty();
    }

    private static String folder(Path file) {
        return SOURCES.resolve("shim").relativize(file).getName(0).toString();
    }

    private static int level(Path file) {
        return LOWEST_FIRST.indexOf(folder(file));
    }

    private static Map<Path, Set<Path>> uses(String folder, String target) throws IOException {
        Map<Path, Set<Path>> uses = new TreeMap<>();
        try (Stream<Path> files = Files.walk(SOURCES.resolve(folder))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) uses.put(file, includes(file));
        }
        List<Path> units = uses.keySet().stream()
                .filter(file -> file.toString().endsWith(".c"))
                .toList();
        Map<String, Path> definers = new HashMap<>();
        // A call of a function that the shim also exports is meant for libc.
        for (Path unit : units)
            symbols(unit, target, folder.equals("shim") ? ".* HIDDEN +\\d+ .*" : ".* GLOBAL \\w+ +\\d+ .*")
                    .forEach(name -> definers.put(name, unit));
        for (Path unit : units)
            symbols(unit, target, ".* UND .*")
                    .filter(definers::containsKey)
                    .map(definers::get)
                    .forEach(uses.get(unit)::add);
        return uses;
    }

    private static Set<Path> includes(Path file) throws IOException {
        return INCLUDE.matcher(Files.readString(file))
                .results()
                .map(found -> found.group(1))
                .map(name -> Files.exists(file.resolveSibling(name))
                        ? file.resolveSibling(name)
                        : SOURCES.resolve("shim").resolve(name))
                .map(Path::normalize)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    private static Stream<String> symbols(Path unit, String target, String row) {
        Path object = OBJECTS.resolve(target + ".dir/src").resolve(SOURCES.relativize(unit) + ".o");
        return new Command(OBJECTS, "readelf", "--syms", "--wide", object)
                .succeed()
                .out()
                .lines()
                .filter(line -> line.matches(row))
                .map(line -> line.substring(line.lastIndexOf(' ') + 1));
    }
}
