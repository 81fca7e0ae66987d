package causal.system;

import static org.assertj.core.api.Assertions.assertThat;

import causal.core.Experiment;
import causal.core.Latency;
import causal.core.Throughput;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The examples, also under the command lines of AMD's test suite, with smaller amounts of work. */
class ExamplesTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({
        "cpu, 70 2 1 100000, 2 iterations",
        "rng, 70 2 1 100000, 2 iterations",
        "both, 70 2 1 100000, 2 iterations",
        "frames, 2, 2 frames",
        "lock, 2, 4 records",
        "pipeline, 2, 2 requests"
    })
    void everyVariantRunsWithoutTheProfiler(String name, String arguments, String summary) {
        for (String variant : List.of("", "-ndebug", "-rocprofsys", "-rocprofsys-ndebug", "-coz")) {
            Path program = Marked.EXAMPLE_BINARIES.resolve("causal-" + name + variant);
            assertThat(new Command(folder, program, words(arguments)).succeed().out())
                    .startsWith(summary);
            String headers =
                    new Command(folder, "objdump", "-hT", program).succeed().out();
            assertThat(headers.contains(".debug_line")).isEqualTo(!variant.endsWith("-ndebug"));
            assertThat(headers.contains("rocprofsys_user_")).isEqualTo(variant.startsWith("-rocprofsys"));
        }
    }

    @Test
    void tunedThumbnailsKeepTheirPixels() {
        Peers.file("/usr/include/stb/stb_image_resize.h", "libstb-dev");
        Peers.file("/usr/include/zlib.h", "zlib1g-dev");
        for (String name : List.of("causal-thumbnails", "causal-thumbnails-tuned")) {
            assertThat(new Command(folder, Marked.EXAMPLE_BINARIES.resolve(name), 3)
                            .succeed()
                            .out())
                    .endsWith("lossless\n");
        }
    }

    @Test
    void pipelineHasRequestsThatEndOnAnotherThread() {
        Marked run = Marked.profile(folder, Marked.EXAMPLE_BINARIES.resolve("causal-pipeline-rocprofsys"), 400);
        assertThat(run.counts()).containsEntry("request", 400L).containsEntry("answer", 400L);
        assertThat(run.experiments())
                .flatExtracting(Experiment::latencies)
                .anyMatch((Latency latency) -> latency.arrivals() > 0 && latency.inFlightNanos() > 0);
    }

    @ParameterizedTest
    @CsvSource({
        "function, causal-cpu-rocprofsys, cpu_impl_func.*",
        "function, causal-cpu-rocprofsys-ndebug, cpu_impl_func.*",
        "line, causal-cpu-rocprofsys, .*causal\\.cpp:[0-9]+"
    })
    @Tag("slow")
    void amdsPlainRunsPrintItsMessages(String mode, String program, String location) {
        Marked run = amdTest(mode, List.of(), program, "70 10 432525 100000000");
        assertThat(run.experiments()).anyMatch(each -> each.location().name().matches(location));
    }

    @Test
    void amdsRunWithGeneratedConfigsAndALauncherPrintsItsMessages() {
        List<String> flags =
                words("-n 2 -w 0.2 -d 0.6 --monochrome -g configs -l causal-both-rocprofsys -v 3 -b timer");
        Marked run = amdTest("function", flags, "causal-both-rocprofsys", "70 10 432525 70000000");
        assertThat(run.read().runs())
                .hasSize(2)
                .noneMatch(each -> each.experiments().isEmpty());
        assertThat(folder.resolve("configs/causal-1.cfg")).exists();
    }

    @ParameterizedTest
    @CsvSource({
        "func, -F, cpu_slow_func",
        "func, -F, cpu_fast_func",
        "line, -S, causal.cpp:100",
        "line, -S, causal.cpp:110"
    })
    @Tag("slow")
    void amdsEndToEndRunsMakeOneExperimentForEachSpeedup(String mode, String flag, String location) {
        String program = "causal-cpu-rocprofsys";
        List<String> flags = words("-n 1 -e -s 0 10 20 30 -B " + program + " " + flag + " " + location);
        List<Experiment> experiments =
                amdTest(mode, flags, program, "80 10 432525 35000000").experiments();
        assertThat(experiments).extracting(Experiment::changePercent).containsExactly(0, 10, 20, 30);
        assertThat(experiments).allSatisfy(each -> {
            assertThat(each.location().name()).contains(location);
            assertThat(each.throughputs()).containsExactly(new Throughput(program, 1));
            assertThat(each.pauseNanos() > 0).isEqualTo(each.isSpeedup());
        });
    }

    @Test
    void theLinesThatAmdsScriptsNameAreTheInnerCalls() throws IOException {
        List<String> lines = Files.readAllLines(Marked.EXAMPLES.resolve("causal.cpp"));
        assertThat(lines.get(98) + lines.get(99)).containsSubsequence("void cpu_slow_func", "cpu_impl_func(");
        assertThat(lines.get(108) + lines.get(109)).containsSubsequence("void cpu_fast_func", "cpu_impl_func(");
    }

    static int lineOf(Path source, String text) throws IOException {
        List<String> lines = Files.readAllLines(source);
        return IntStream.rangeClosed(1, lines.size())
                .filter(number -> lines.get(number - 1).contains(text))
                .findFirst()
                .orElseThrow();
    }

    private Marked amdTest(String mode, List<String> flags, String program, String arguments) {
        Command command = new Command(
                        folder,
                        List.of(Product.LAUNCHER, "--reset", "-m", mode),
                        flags,
                        List.of("--", Marked.EXAMPLE_BINARIES.resolve(program)),
                        words(arguments))
                .env("ROCPROFSYS_CI", "ON")
                .env("ROCPROFSYS_CI_TIMEOUT", 600)
                .env("ROCPROFSYS_FILE_OUTPUT", "ON")
                .env("ROCPROFSYS_DL_VERBOSE", 0)
                .env("ROCPROFSYS_DEBUG_SETTINGS", 0);
        Marked run = Marked.by(command, folder);
        assertThat(run.result().err())
                .containsSubsequence(
                        "Starting causal experiment #1", "causal/experiments.json", "causal/experiments.coz");
        return run;
    }

    private static List<String> words(String text) {
        return List.of(text.split(" "));
    }
}
