package causal.system;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The shim as a file: what it needs, what it exports, and its unit tests on each target. */
class ShimBinaryTest {
    private static final Path SOURCES = Product.ROOT.resolve("native-shim/src");
    private static final Path SHIM = Product.SHIM;
    /** The unit tests link these folders, and no wrapper or handler. */
    private static final String UNITS = "(protocol|platform|loader|unwind|delay)/.*[.]c";

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"-O2", "-fsanitize=address,undefined"})
    void theUnitTestsPass(String flag) throws IOException {
        buildUnitTests("gcc", flag);
        assertThat(new Command(folder, "./unit").succeed().out()).endsWith("tests passed\n");
    }

    @Test
    @Tag("slow")
    void itCrossCompilesForAarch64AndItsUnitTestsPassThere() throws IOException {
        Path compiler = Peers.command("aarch64-linux-gnu-gcc", "gcc-aarch64-linux-gnu");
        Peers.file("/usr/aarch64-linux-gnu/include/link.h", "libc6-dev-arm64-cross");
        Path qemu = Peers.command("qemu-aarch64", "qemu-user");
        new Command(
                        folder,
                        "cmake",
                        "-S",
                        SOURCES.getParent(),
                        "-B",
                        "cross",
                        "-DCMAKE_SYSTEM_NAME=Linux",
                        "-DCMAKE_C_COMPILER=" + compiler)
                .succeed();
        new Command(folder, "cmake", "--build", "cross", "--parallel", "2").succeed();
        buildUnitTests(compiler, "-O2");
        assertThat(new Command(folder, qemu, "-L", "/usr/aarch64-linux-gnu", "./unit")
                        .succeed()
                        .out())
                .endsWith("tests passed\n");
    }

    @Test
    void itAndTheStarterNeedNothingNewerThanGlibc228() {
        for (Path file : List.of(SHIM, Product.LAUNCHER, SHIM.resolveSibling("self-check-workload"))) {
            String needs = new Command(folder, "readelf", "--version-info", file)
                    .succeed()
                    .out();
            assertThat(Pattern.compile("GLIBC_2\\.(\\d+)")
                            .matcher(needs)
                            .results()
                            .map(found -> Integer.parseInt(found.group(1))))
                    .as(file.toString())
                    .isNotEmpty()
                    .allMatch(minor -> minor <= 28);
        }
        assertThat(new Command(folder, "readelf", "--dynamic", SHIM)
                        .succeed()
                        .out()
                        .lines()
                        .filter(line -> line.contains("NEEDED")))
                .allMatch(line -> line.matches(".*\\[lib(c|pthread|dl)\\.so\\.\\d]"));
    }

    @Test
    void itExportsOnlyWhatItInterposesAndWhatProgramsLookUp() {
        String libc = new Command(folder, "gcc", "-print-file-name=libc.so.6")
                .succeed()
                .out()
                .strip();
        List<String> interposed = exports(Path.of(libc));
        assertThat(exports(SHIM).stream().filter(name -> !interposed.contains(name) && !name.startsWith("kokkosp_")))
                .containsExactlyInAnyOrder(
                        "_coz_get_counter",
                        "_coz_add_delays",
                        "_coz_pre_block",
                        "_coz_post_block",
                        "rocprofsys_causal_runtime_v1",
                        "rocprofsys_causal_attach",
                        "rocprofsys_causal_detach",
                        "ompt_start_tool",
                        "__gmon_start__");
    }

    private List<String> exports(Path library) {
        return new Command(folder, "nm", "--dynamic", "--defined-only", "--format=just-symbols", library)
                .succeed()
                .out()
                .lines()
                .map(name -> name.replaceAll("@.*", ""))
                .toList();
    }

    private void buildUnitTests(Object compiler, String flag) throws IOException {
        Path shim = SOURCES.resolve("shim");
        try (Stream<Path> tests = Files.list(SOURCES.resolve("test"));
                Stream<Path> units = Files.walk(shim)) {
            new Command(
                            folder,
                            compiler,
                            List.of(
                                    flag,
                                    "-g",
                                    "-D_GNU_SOURCE",
                                    "-Wall",
                                    "-Wextra",
                                    "-Werror",
                                    "-fno-omit-frame-pointer",
                                    "-fno-sanitize-recover=all"),
                            "-I" + shim,
                            units.filter(file ->
                                            shim.relativize(file).toString().matches(UNITS))
                                    .toList(),
                            tests.filter(file -> file.toString().endsWith(".c")).toList(),
                            "-o",
                            "unit")
                    .succeed();
        }
    }
}
