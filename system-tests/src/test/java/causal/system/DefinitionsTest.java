package causal.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A call reaches the function that it would have reached without the shim. */
class DefinitionsTest {
    private static final Path SOURCES = Product.PROGRAMS.resolve("definitions");

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"-Wl,-z,lazy", "-Wl,-z,now"})
    void oldConditionVariablesKeepTheirVersion(String binding) {
        assumeTrue(System.getProperty("os.arch").equals("amd64"), "only x86-64 has the old version");
        assertThat(outputOf(Cases.compile(folder, "definitions/old_conditions.c", binding)))
                .isEqualTo("200 0\n");
    }

    @Test
    void eachOfTwoOpenMpRuntimesGetsItsOwnCalls() {
        Path clang = Peers.command("clang", "clang and libomp-dev");
        new Command(folder, clang, "-fopenmp", "-shared", "-fPIC", SOURCES.resolve("teams.c"), "-o", "libteams.so")
                .succeed();
        assertThat(outputOf(Cases.compile(folder, "definitions/teams.c", "-fopenmp", "./libteams.so")))
                .isEqualTo("8 8\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"RTLD_NOW|RTLD_DEEPBIND", "RTLD_LAZY|RTLD_DEEPBIND"})
    void theThreadsOfADeeplyBoundPluginAreSampled(String flags) {
        assertThat(Profiled.briefly(folder, "--", host(flags, "threaded_plugin.c"))
                        .out())
                .isEqualTo("0\n");
        assertThat(Profiled.sampledNames(folder)).anyMatch(name -> name.contains("threaded_plugin.c:"));
    }

    @ParameterizedTest
    @CsvSource({"RTLD_NOW, true", "RTLD_LAZY, true", "RTLD_NOW|RTLD_DEEPBIND, false", "RTLD_LAZY|RTLD_DEEPBIND, false"})
    void aPluginKeepsItsNamesakeOfALibcFunction(String flags, boolean hasVersions) throws IOException {
        Files.writeString(folder.resolve("versions"), hasVersions ? "OWN { global: *; };" : "{ global: *; };");
        Path host = host(flags, "namesake_plugin.c", "-Wl,--version-script=versions");
        assertThat(new Command(folder, host).succeed().out()).isEqualTo("42\n");
        assertThat(outputOf(host)).isEqualTo("42\n");
    }

    private Path host(String flags, String plugin, Object... linking) {
        new Command(folder, "gcc", "-g", "-shared", "-fPIC", SOURCES.resolve(plugin), List.of(linking), "-oplugin.so")
                .succeed();
        return Cases.compile(folder, "definitions/host.c", "-DFLAGS=" + flags);
    }

    private String outputOf(Path program) {
        return new Command(folder, Product.LAUNCHER, "--", program).succeed().out();
    }
}
