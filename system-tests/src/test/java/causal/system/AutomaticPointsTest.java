package causal.system;

import static causal.system.ParallelWork.PROGRAMS;
import static causal.system.ParallelWork.WITH_OWN_POINT;
import static causal.system.ParallelWork.WORKLOADS;
import static causal.system.ParallelWork.line;
import static causal.system.Product.LAUNCHER;
import static org.assertj.core.api.Assertions.assertThat;

import causal.core.Stack;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AutomaticPointsTest {
    private static final Path OPENMP = WORKLOADS.resolve("openmp.c");
    private static final Map<String, Long> MARKED =
            Map.of("outer", 2000L, "inner", 2000L, "started", 2000L, "mark", 2000L, "ncclAllReduce", 2000L);

    private ParallelWork work;

    @BeforeEach
    void prepare(@TempDir Path folder) {
        work = new ParallelWork(folder);
    }

    private Path openMpProgram(String compiler) {
        return work.build(Peers.command(compiler, compiler + " and libomp-dev"), "app", "-fopenmp", OPENMP);
    }

    private Path markers(String name, String... flags) {
        Path standIn = work.build("gcc", "libstand-in.so", "-shared", "-fPIC", WORKLOADS.resolve("stand_in.c"));
        return work.build(
                "gcc", name, List.of(flags), WITH_OWN_POINT, "-I" + WORKLOADS, PROGRAMS.resolve("markers.c"), standIn);
    }

    @ParameterizedTest
    @ValueSource(strings = {"gcc", "clang"})
    void aParallelRegionIsAPointNamedForItsLine(String compiler) {
        work.command(LAUNCHER, "--", openMpProgram(compiler), "regions", 2000, "run", 0.6)
                .succeed();

        String place =
                Path.of(line(OPENMP, "region: regions").name()).getFileName().toString();
        assertThat(work.profile().automaticPoints()).containsExactly("omp parallel " + place);
        assertThat(work.visits()).containsOnlyKeys("omp parallel " + place);
    }

    @ParameterizedTest
    @ValueSource(strings = {"gcc", "clang"})
    void aTaskIsWorkAndTheWaitForItIsNot(String compiler) {
        work.command(LAUNCHER, "--", openMpProgram(compiler), "tasks", 2000, "run", 0.3)
                .env("ROCPROFSYS_USE_OMPT", "off")
                .env("OMP_WAIT_POLICY", "active")
                .succeed();

        double longer = work.shareOf(line(OPENMP, "target: tasks"), Stack.Activity.RUNNING);
        double shorter = work.shareOf(line(OPENMP, "the other task"), Stack.Activity.RUNNING);
        assertThat(longer + shorter).isGreaterThan(0.9);
        assertThat(work.visits()).isEmpty();
    }

    @Test
    void theUsersOwnOpenMpToolGoesFirst() {
        Path tool = work.build("gcc", "libtool.so", "-shared", "-fPIC", PROGRAMS.resolve("tool.c"));
        Command.Result result = work.command(LAUNCHER, "--", openMpProgram("clang"), "regions", 100000, "run", 0)
                .env("OMP_TOOL_LIBRARIES", tool)
                .succeed();

        assertThat(result.out()).contains("the tool was asked");
    }

    @Test
    void kokkosKernelsAndRegionsArePoints() {
        Path headers = Peers.file("/usr/include/trilinos/Kokkos_Core.hpp", "libtrilinos-kokkos-dev");
        Path source = Product.ROOT.resolve("examples/causal/kokkos/springs.cpp");
        Path app = work.build("g++", "app", "-O0", "-I" + headers.getParent(), source, "-ltrilinos_kokkoscore");
        work.command(LAUNCHER, "--", app, 10).succeed();

        assertThat(work.visits())
                .containsOnlyKeys("step", "accelerate [for][dev0]", "move [for][dev0]", "energy [reduce][dev0]")
                .allSatisfy((point, visits) -> assertThat(visits).isEqualTo(10));
    }

    @Test
    void marksRangesAndCollectivesArePointsInALibraryThatIsLoadedLate() {
        Path opener = work.build("gcc", "opener", PROGRAMS.resolve("opener.c"), "-ldl");
        work.command(LAUNCHER, "--", opener, markers("libmarkers.so", "-shared", "-fPIC", "-Wl,-z,now"))
                .succeed();

        assertThat(work.visits()).isEqualTo(MARKED);
    }

    @Test
    void eachSourceHasItsOwnSwitch() {
        work.command(LAUNCHER, "--", markers("app"))
                .env("ROCPROFSYS_USE_ROCTX", "false")
                .succeed();

        assertThat(work.visits()).containsOnlyKeys("ncclAllReduce");
    }

    @Test
    void endlessNamesLeaveRoomForTheUsersOwnPoint() {
        Command.Result result =
                work.command(LAUNCHER, "--", markers("app"), "many").succeed();

        assertThat(work.visits()).containsEntry("own", 500L).containsAllEntriesOf(MARKED);
        assertThat(result.err()).doesNotContain("were ignored");
    }
}
