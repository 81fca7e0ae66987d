package causal.system;

import static causal.system.ParallelWork.WITH_OWN_POINT;
import static causal.system.ParallelWork.WORKLOADS;
import static causal.system.ParallelWork.line;
import static causal.system.Product.LAUNCHER;
import static org.assertj.core.api.Assertions.assertThat;

import causal.analysis.verdicts.Analysis;
import causal.analysis.verdicts.Finding;
import causal.core.Location;
import causal.core.Profile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the report says of programs whose gains are known, with default options. The tolerances allow for a noisy machine. */
@Tag("statistical")
@Tag("slow")
class GainsTest {
    private static final int SECONDS = 6;

    private ParallelWork work;

    @BeforeEach
    void prepare(@TempDir Path folder) {
        work = new ParallelWork(folder);
    }

    private List<Finding> findings(Object... command) {
        work.command(command).succeed();
        Profile profile = work.profile();
        return Analysis.rank(profile, Analysis.metrics(profile).get(0)).findings();
    }

    private static double gain(List<Finding> findings, Location line) {
        return findings.stream()
                .filter(finding -> finding.location().equals(line))
                .findFirst()
                .map(Finding::gain)
                .orElseThrow()
                .value();
    }

    private static void assertLeads(List<Finding> findings, Location line, double trueGain) {
        assertThat(findings.get(0).location()).isEqualTo(line);
        assertThat(gain(findings, line)).isBetween(trueGain / 2, trueGain * 1.5);
    }

    @Test
    void theDemoPutsTheSceneFirstAndItsHottestLineBehind() {
        Path source = Marked.EXAMPLES.resolve("frames.c");
        List<Finding> findings =
                findings(LAUNCHER, "--", Marked.EXAMPLE_BINARIES.resolve("causal-frames-rocprofsys"), 2500);

        assertLeads(findings, line(source, "draw the scene */"), 27);
        assertThat(gain(findings, line(source, "blur the shadows */")))
                .isGreaterThan(gain(findings, line(source, "mix the audio */")));
    }

    @Test
    void onTheJvm() throws IOException {
        Path source = Product.PROGRAMS.resolve("jvm/shop/Shop.java");
        Path java = Path.of(System.getProperty("java.home"), "bin/java");
        work.command(java.resolveSibling("javac"), "-d", "classes", source).succeed();
        List<Finding> findings = findings(
                LAUNCHER,
                "--progress",
                "Shop.handle",
                "--",
                java,
                // JDK 17 loses the lines of loops that it inlines into a lambda.
                "-XX:CompileCommand=dontinline,shop.Shop::*",
                "-cp",
                "classes",
                "shop.Shop",
                "compute",
                1500 * SECONDS);

        assertLeads(findings, Location.line("shop/Shop.java", ExamplesTest.lineOf(source, "// three quarters")), 37.5);
    }

    @ParameterizedTest
    @ValueSource(strings = {"gcc", "clang"})
    void withOpenMp(String compiler) {
        Path source = WORKLOADS.resolve("openmp.c");
        Path app = work.build(Peers.command(compiler, compiler + " and libomp-dev"), "app", "-fopenmp", source);

        assertLeads(
                findings(LAUNCHER, "--", app, "regions", 2000, "run", SECONDS), line(source, "target: regions"), 25);
    }

    @Test
    void withMpi() {
        Path source = WORKLOADS.resolve("mpi.c");
        Path app = work.build(Peers.command("mpicc.mpich", "libmpich-dev"), "app", source);
        List<Finding> findings = findings("mpirun.mpich", "-np", 2, LAUNCHER, "--", app, "slack", 2000, "run", SECONDS);

        assertLeads(findings, line(source, "best: slack"), 25);
        assertThat(gain(findings, line(source, "target: slack"))).isLessThan(10);
        assertThat(findings.get(0).caveats()).noneMatch(caveat -> caveat.contains("from outside"));
    }

    @Test
    void withAGpu() {
        Path source = WORKLOADS.resolve("gpu.c");
        Path runtime = work.build("gcc", "libstand-in.so", "-shared", "-fPIC", WORKLOADS.resolve("stand_in.c"));
        Path app = work.build("gcc", "app", "-fopenmp", WITH_OWN_POINT, source, runtime);
        List<Finding> findings = findings(LAUNCHER, "-S", "gpu.c", "--", app, "sleeping-wait", 2000, "run", SECONDS);

        assertThat(gain(findings, line(source, "target: sleeping-wait"))).isBetween(12.0, 38.0);
    }

    @ParameterizedTest
    @ValueSource(strings = {"library", "blocking-copy", "queued", "overlap"})
    void hostCodeBehindAKernelIsWorthNothing(String way) {
        Path source = WORKLOADS.resolve("gpu.c");
        Path standIn = WORKLOADS.resolve("stand_in.c");
        // The plain case is the hard one if the runtime is linked statically.
        Path runtime = way.equals("overlap")
                ? work.build("gcc", "stand-in.o", "-c", "-g0", standIn)
                : work.build("gcc", "libstand-in.so", "-shared", "-fPIC", standIn);
        Path app = work.build("gcc", "app", "-fopenmp", WITH_OWN_POINT, source, runtime);
        List<Finding> findings = findings(LAUNCHER, "-S", "gpu.c", "--", app, way, 2000, "run", SECONDS + 2);
        assertThat(gain(findings, line(source, "target: " + way))).isLessThan(10);
    }

    @Test
    void aWaitInAStaticRuntimeGainsWhatAFasterDeviceWould() {
        Path runtime = work.build("gcc", "stand-in.o", "-c", "-g0", WORKLOADS.resolve("stand_in.c"));
        Path app = work.build("gcc", "app", "-fopenmp", WITH_OWN_POINT, WORKLOADS.resolve("gpu.c"), runtime);
        List<Finding> findings = findings(LAUNCHER, "--", app, "spinning-wait", 2000, "run", SECONDS);
        assertThat(gain(findings, Location.of(Location.Kind.FUNCTION, "hipDeviceSynchronize")))
                .isBetween(15.0, 35.0);
    }

    @Test
    void theIntervalOfHostCodeThatOutlastsItsKernelHoldsTheTruth() {
        Path source = WORKLOADS.resolve("gpu.c");
        Path runtime = work.build("gcc", "libstand-in.so", "-shared", "-fPIC", WORKLOADS.resolve("stand_in.c"));
        Path app = work.build("gcc", "app", "-fopenmp", WITH_OWN_POINT, source, runtime);
        assertThat(findings(LAUNCHER, "-S", "gpu.c", "--", app, "outlasting", 2000, "run", SECONDS))
                .filteredOn(finding -> finding.location().equals(line(source, "target: outlasting")))
                .singleElement()
                .satisfies(finding -> assertThat(20.0)
                        .isBetween(finding.gain().low(), finding.gain().high()));
    }

    @Test
    void withKokkos() {
        Path headers = Peers.file("/usr/include/trilinos/Kokkos_Core.hpp", "libtrilinos-kokkos-dev");
        Path source = Marked.EXAMPLES.resolve("kokkos/springs.cpp");
        Path app = work.build("g++", "app", "-I" + headers.getParent(), source, "-ltrilinos_kokkoscore");
        List<Finding> findings = findings(LAUNCHER, "--", app, 5000);

        // It has one thread, so a line gains half of its share of the time.
        assertLeads(
                findings, line(source, "-sin(angle(i));"), 50 * findings.get(0).sampleShare());
    }
}
