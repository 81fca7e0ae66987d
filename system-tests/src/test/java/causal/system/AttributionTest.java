package causal.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import causal.analysis.estimation.Metric;
import causal.analysis.estimation.Metric.Measure;
import causal.analysis.verdicts.Analysis;
import causal.core.Location;
import causal.core.Tally;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Figures belong to the code and the requests that they name. */
class AttributionTest {
    private static final Path SOURCES = Product.PROGRAMS.resolve("attribution");
    private static final int ENOUGH_SAMPLES = 150;

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"libcrypto.so.3, libssl3, digests", "libopenblas.so.0, libopenblas0-pthread, multiplies", ",, generates"
    })
    void timeInAssemblyAndGeneratedCodeCountsForTheCallingLine(String library, String debianPackage, String mark)
            throws IOException {
        assumeTrue(System.getProperty("os.arch").equals("amd64"), "this test needs x86-64");
        List<Path> arguments = library == null
                ? List.of()
                : List.of(Peers.file("/usr/lib/x86_64-linux-gnu/" + library, debianPackage));
        compile("assembly.c", "-ldl", "-o", "assembly");
        var command =
                new Command(folder, Product.LAUNCHER, "--", "./assembly", arguments).env("OPENBLAS_NUM_THREADS", 1);
        assertMostSamplesAt(line("assembly.c", mark), command);
    }

    @ParameterizedTest
    @ValueSource(strings = {"deleted", "replaced", "memfd"})
    void aLibraryWhoseFileIsGoneKeepsItsLinesForAnOrdinaryUser(String how) throws IOException {
        compile("library.c", "-shared", "-fPIC", "-o", "library.so");
        compile("unpacker.c", "-ldl", "-o", "unpacker");
        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxrwxrwx"));
        List<String> asOrdinaryUser = System.getProperty("user.name").equals("root")
                ? List.of("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups")
                : List.of();
        var command =
                new Command(folder, asOrdinaryUser, Product.LAUNCHER, "--", "./unpacker", how).env("HOME", folder);
        assertMostSamplesAt(line("library.c", "works"), command);
    }

    @Test
    void givesPercentilesOnlyWhereRequestsDoNotOverlapAndSaysWhy() {
        Path lib = Product.STAGE.resolve("lib");
        compile(
                "requests.c",
                "-I" + Product.STAGE.resolve("include"),
                "-L" + lib,
                "-Wl,-rpath," + lib,
                "-lrocprof-sys-causal-api",
                "-o",
                "requests");
        try (var run = new Profiled(folder, "--", "./requests")) {
            run.await(6, experiment -> !experiment.latencies().isEmpty()).succeed();
        }
        assertThat(Analysis.metrics(Profiled.profile(folder)))
                .containsExactlyInAnyOrder(
                        new Metric("overlapping", Measure.MEAN_LATENCY),
                        new Metric("single", Measure.MEAN_LATENCY),
                        new Metric("single", Measure.MEDIAN_LATENCY),
                        new Metric("single", Measure.P99_LATENCY));
        assertThat(new Command(folder, Product.REPORT, folder).succeed().out())
                .containsIgnoringWhitespaces("\"overlapping\" has a mean but no percentiles: its requests overlap")
                .containsOnlyOnce("percentiles");
    }

    private void compile(String source, Object... flags) {
        new Command(folder, "gcc", "-O1", "-g", SOURCES.resolve(source), List.of(flags)).succeed();
    }

    private static Location line(String source, String mark) throws IOException {
        List<String> lines = Files.readAllLines(SOURCES.resolve(source));
        int index = IntStream.range(0, lines.size())
                .filter(i -> lines.get(i).endsWith("// " + mark))
                .findFirst()
                .orElseThrow();
        return Location.line(SOURCES.resolve(source).toString(), index + 1);
    }

    /** With -e the journal begins at the first sample, and does not wait for a visit. */
    private void assertMostSamplesAt(Location line, Command command) {
        try (var run = new Profiled(folder, command.env("ROCPROFSYS_CAUSAL_END_TO_END", true))) {
            run.await(() -> samples(any -> true) >= ENOUGH_SAMPLES).succeed();
        }
        assertThat(samples(each -> line.equals(each.stack().location()))).isGreaterThan(samples(any -> true) * 8 / 10);
    }

    private long samples(Predicate<Tally.Samples> counts) {
        return Profiled.profile(folder).runs().stream()
                .flatMap(run -> run.tallies().stream())
                .flatMap(tally -> tally.samples().stream())
                .filter(counts)
                .mapToLong(Tally.Samples::count)
                .sum();
    }
}
