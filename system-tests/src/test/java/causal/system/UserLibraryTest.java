package causal.system;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UserLibraryTest {
    private static final Path LIB = Product.STAGE.resolve("lib");
    private static final List<String> USER = linking("rocprof-sys-user");
    private static final Map<String, Long> MACRO_COUNTS =
            Map.of("macros.c:100", 1L, "macros.c:101", 1L, "named", 2L, "request", 1L);

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"rocprof-sys-user", "rocprof-sys-causal-api"})
    void everyFunctionCountsUnderTheProfilerAndReportsItsAbsence(String library) {
        Path program = build("every_function.c", linking(library));
        assertThat(new Command(folder, program).succeed().out()).isEqualTo("1 ".repeat(12) + "| " + "-1 ".repeat(5));

        Marked run = Marked.profile(folder, program);
        assertThat(run.result().out()).isEqualTo("0 ".repeat(11) + "2 | 0 0 0 0 -1 ");
        assertThat(run.counts()).isEqualTo(Map.of("user", 2L, "user region", 2L, "User", 2L, "api region", 1L));
    }

    @ParameterizedTest
    @CsvSource({"c, c89", "c, c17", "c++, c++98", "c++, c++17"})
    void headersAreValidAloneInOldAndNewLanguages(String language, String standard) throws IOException {
        try (var headers = Files.list(Product.STAGE.resolve("include/rocprofiler-systems"))) {
            List<Path> sources =
                    headers.filter(path -> path.toString().endsWith(".h")).toList();
            assertThat(sources).hasSize(6);
            new Command(
                            folder,
                            List.of("cc", "-fsyntax-only", "-Wall", "-Wextra", "-Wpedantic", "-Werror"),
                            List.of("-x", language, "-std=" + standard, "-I" + Product.STAGE.resolve("include")),
                            sources,
                            Marked.SOURCES.resolve("every_function.c"),
                            Marked.SOURCES.resolve("macros.c"),
                            Marked.SOURCES.resolve("coz_macros.c"))
                    .succeed();
        }
    }

    @Test
    void disabledMacrosNeedNoLibrary() {
        for (String source : List.of("macros.c", "scope_guard.cpp", "tokens.c")) {
            Path program = build(source, List.of("-DROCPROFSYS_CAUSAL_ENABLED=0", "-lstdc++"));
            assertThat(new Command(folder, "nm", "-u", program).succeed().out()).doesNotContain("rocprofsys");
        }
    }

    @Test
    void programsMayDefineAMacroThemselves() {
        Path program = build("macros.c", USER, "-DROCPROFSYS_CAUSAL_LABEL=\"mine\"", "-DROCPROFSYS_CAUSAL_END(label)=");
        assertThat(Marked.profile(folder, program).counts()).isEqualTo(Map.of("mine", 2L, "named", 2L));
    }

    @Test
    void scopeGuardEndsItsRequestWhenAnExceptionPasses() {
        Path program = build("scope_guard.cpp", USER, "-lstdc++");
        assertThat(Marked.profile(folder, program).counts()).isEqualTo(Map.of("thrown", 1L));
    }

    @Test
    void aTokenFinishesItsRequestAnywhereAndAFalseOneIsIgnored() {
        Path program = build("tokens.c", USER, "-pthread");
        assertThat(new Command(folder, program).succeed().out()).isEqualTo("none\n");
        Marked run = Marked.profile(folder, program);
        assertThat(run.result().out()).isEqualTo("token\n");
        assertThat(run.counts()).isEqualTo(Map.of("thread", 1L, "process", 1L));
    }

    @Test
    void aPointBeforeAnyConstructorSpoilsNoLaterOne() {
        Path program = build("early.c", USER);
        assertThat(new Command(folder, program).succeed().out()).isEqualTo("1 -1");
        assertThat(Marked.profile(folder, program).counts()).containsEntry("late", 2L);
    }

    @Test
    void replacedCallbacksCanChainToTheProfiler() {
        Path program = build("callbacks.c", USER);
        new Command(folder, program).succeed();
        assertThat(Marked.profile(folder, program).counts()).isEqualTo(Map.of("chained", 4L));
    }

    @ParameterizedTest
    @ValueSource(strings = {"librocprof-sys-user.so.0.1", "librocprof-sys-user.so.1", "librocprof-sys-causal-api.so.1"})
    void aBinaryLinkedAgainstAnotherLibraryOfThatSonameNeedsNoRebuild(String soname) throws IOException {
        Path foreign = build("foreign_library.c", List.of("-shared", "-fPIC", "-Wl,-soname," + soname));
        Path program = build("macros.c", List.of(foreign.toString()));
        Files.delete(foreign);
        assertThat(Marked.profile(folder, program).counts()).isEqualTo(MACRO_COUNTS);
    }

    @ParameterizedTest
    @CsvSource({"librocprof-sys-user.so.1, 20", "librocprof-sys-causal-api.so.1, 20", "libcoz.so, 0"})
    void librariesExportOnlyTheInterfaceAndLoadOnGlibc228(String soname, int functions) {
        Path library = LIB.resolve(soname);
        String exported = new Command(folder, "nm", "-D", "--defined-only", library)
                .succeed()
                .out();
        assertThat(exported.lines().filter(line -> line.contains(" T ") && !line.matches(".* _(init|fini)")))
                .hasSize(functions)
                .allMatch(line -> line.matches(".* rocprofsys_(user|causal)_\\w+"));

        String headers = new Command(folder, "objdump", "-p", library).succeed().out();
        assertThat(headers).containsPattern("SONAME +" + Pattern.quote(soname) + "\n");
        assertThat(headers).doesNotContainPattern("GLIBC_(2\\.(29|[3-9]\\d)|ABI)");
    }

    private static List<String> linking(String library) {
        return List.of("-L" + LIB, "-Wl,-rpath," + LIB, "-l" + library);
    }

    private Path build(String source, List<String> libraries, String... flags) {
        Path program = folder.resolve(source + ".out");
        new Command(
                        folder,
                        List.of("cc", "-g", "-Wall", "-Wextra", "-Werror", "-I" + Product.STAGE.resolve("include")),
                        List.of(Marked.SOURCES.resolve(source), "-o", program),
                        libraries,
                        List.of(flags))
                .succeed();
        return program;
    }
}
