package causal.system;

import static causal.system.ParallelWork.PROGRAMS;
import static causal.system.ParallelWork.WORKLOADS;
import static causal.system.ParallelWork.line;
import static causal.system.Product.LAUNCHER;
import static causal.system.Product.REPORT;
import static org.assertj.core.api.Assertions.assertThat;

import causal.core.Location;
import causal.core.Stack;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class MpiTest {
    private static final Path SOURCE = WORKLOADS.resolve("mpi.c");
    private static final Location ON_RANK_0 = line(SOURCE, "target: slack");
    private static final Location ON_RANK_1 = line(SOURCE, "best: slack");

    private ParallelWork work;

    @BeforeEach
    void prepare(@TempDir Path folder) {
        work = new ParallelWork(folder);
    }

    /** A library is Debian's, or a line of .ci/conda-packages with "_abi" after it for the standard interface. */
    private static Path tool(String name, String library) {
        if (library.contains("=")) {
            boolean isStandard = library.endsWith("_abi") && name.equals("mpicc");
            return Peers.conda(library.replace("_abi", "")).resolve("bin/" + name + (isStandard ? "_abi" : ""));
        }
        return Peers.command(name + "." + library, library.equals("mpich") ? "libmpich-dev" : "libopenmpi-dev");
    }

    private Path built(String library, Path source) {
        Path compiler = tool("mpicc", library);
        // conda-forge's MPICH leaves it to the user to say where its libraries are.
        return work.build(
                compiler, "app", source, "-Wl,-rpath," + compiler.getParent().resolveSibling("lib"));
    }

    private List<Object> slackJob(String library, double seconds) {
        return List.of(built(library, SOURCE), "slack", 2000, "run", seconds);
    }

    private List<Object> messagesJob(String library, String mode) {
        return List.of(built(library, PROGRAMS.resolve("messages.c")), mode);
    }

    private void assertOneProfileOfBothRanks() {
        assertThat(work.profile().runs()).hasSize(1);
        assertThat(work.profile().automaticPoints()).containsExactly("MPI_Allreduce");
        assertThat(work.profile().ranks()).containsEntry(ON_RANK_0, List.of(0)).containsEntry(ON_RANK_1, List.of(1));
    }

    @ParameterizedTest
    @CsvSource({
        "mpich, inside",
        "openmpi, inside",
        "mpich, outside",
        "openmpi, named",
        "openmpi=5, inside",
        "mpich=5, named",
        "mpich=5_abi, outside"
    })
    void aJobIsOneProgramInEachForm(String library, String form) {
        List<Object> mpirun = List.of(tool("mpirun", library), "-np", 2);
        List<Object> app = slackJob(library, 0.3);
        Command command =
                switch (form) {
                    case "inside" -> work.command(mpirun, LAUNCHER, "--", app);
                    case "outside" -> work.command(LAUNCHER, "--", mpirun, app);
                    default -> work.command(LAUNCHER, "-l", "app", "--", mpirun, app);
                };
        Command.Result result = command.succeed();

        assertThat(result.out()).isEqualTo("finished\n");
        assertThat(result.err()).containsOnlyOnce("for the whole report").doesNotContain("no effect");
        assertOneProfileOfBothRanks();
    }

    @ParameterizedTest
    @CsvSource({"mpich, mpi_f08", "openmpi, mpi"})
    void aFortranRankThatSpinsInAWaitIsNotWorking(String library, String binding) {
        Path source = PROGRAMS.resolve("reduce.F90");
        Path app = work.build(tool("mpif90", library), "app", "-DBINDING=" + binding, source);
        work.command(LAUNCHER, "--", tool("mpirun", library), "-np", 2, app).succeed();

        assertThat(work.visits()).containsOnlyKeys("MPI_Allreduce");
        assertThat(work.shareOf(line(source, "work: fortran"), Stack.Activity.RUNNING))
                .isGreaterThan(0.9);
    }

    @ParameterizedTest
    @ValueSource(strings = {"openmpi", "openmpi=5"})
    void openMpiTellsThatEveryRankHasTheProfiler(String library) {
        assertThat(work.command(
                                tool("mpirun", library),
                                "-np",
                                2,
                                LAUNCHER,
                                "--",
                                "printenv",
                                "ROCPROFSYS_CAUSAL_EVERY_RANK")
                        .succeed()
                        .out())
                .isEqualTo("1\n1\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"mpich", "openmpi"})
    void copyingALargeMessageIsWork(String library) {
        Path app = built(library, SOURCE);
        work.command(LAUNCHER, "--", tool("mpirun", library), "-np", 2, app, "large", 500, "run", 1.5)
                .succeed();
        assertThat(work.shareOf(line(SOURCE, "// copies"), Stack.Activity.RUNNING))
                .isGreaterThan(0.2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"mpich", "openmpi"})
    void aRankThatWaitsInACollectiveWriteIsNotWorking(String library) {
        Path app = built(library, SOURCE);
        work.command(LAUNCHER, "-S", "mpi.c", "--", tool("mpirun", library), "-np", 2, app, "output", 5000, "run", 1.5)
                .succeed();
        assertThat(work.shareOf(line(SOURCE, "// before the write"), Stack.Activity.RUNNING))
                .isGreaterThan(0.7);
    }

    @Test
    void aScriptUnderMpi4pyHasItsLinesAndItsCollectives() {
        Peers.file("/usr/lib/python3/dist-packages/mpi4py", "python3-mpi4py");
        Path script = Pythons.SCRIPTS.resolve("ranks.py");
        work.command(LAUNCHER, "--", tool("mpirun", "openmpi"), "-np", 2, Pythons.named(Pythons.DEBIAN), script)
                .succeed();
        assertThat(work.visits()).containsEntry("MPI_Barrier", 300L);
        assertThat(work.profile().ranks()).containsEntry(line(script, "# only the last"), List.of(1));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    @Tag("statistical")
    void theRankThatSetsThePaceIsNamedWithTheGainOfABalance(boolean isOnTwoHosts) {
        List<Object> app = slackJob("mpich", 5);
        if (isOnTwoHosts) onTwoHosts("mpich", app).succeed();
        else
            work.command(LAUNCHER, "--", tool("mpirun", "mpich"), "-np", 2, app).succeed();

        String report = work.command(REPORT, "--by", "rank", work.folder().resolve("out"))
                .succeed()
                .out()
                .replaceAll("\\s+", " ");
        var balance = Pattern.compile("Rank 1 sets the pace.* That is a gain of ([0-9.]+) %")
                .matcher(report);
        assertThat(balance.find()).as(report).isTrue();
        // The ranks work for 0.7 and 1 of a step.
        assertThat(Double.parseDouble(balance.group(1))).isBetween(8.0, 22.0);
    }

    @Test
    void aRejectedCollectiveIsNoPoint() {
        work.command(LAUNCHER, "--", tool("mpirun", "mpich"), "-np", 1, slackJob("mpich", 0))
                .env("ROCPROFSYS_MPIP_REJECT_LIST", "MPI_Bcast,MPI_Allreduce")
                .succeed();

        assertThat(work.visits()).isEmpty();
        assertThat(work.profile().ranks()).containsEntry(ON_RANK_0, List.of(0));
    }

    @Test
    void manyRanksShareOneDriverAndLeaveNothingBehind() throws IOException {
        Path scratch = Files.createDirectory(work.folder().resolve("scratch"));
        String script =
                "echo $ROCPROFSYS_CAUSAL_REGION; echo >> arrived; until [ $(wc -l < arrived) = 16 ]; do sleep 0.05; done";
        Command.Result result = work.command(tool("mpirun", "mpich"), "-np", 16, LAUNCHER, "--", "sh", "-c", script)
                .env("TMPDIR", scratch)
                .succeed();

        List<String> regions = result.out().lines().toList();
        assertThat(regions).hasSize(16).containsOnly(regions.get(0));
        assertThat(regions.get(0)).isNotBlank();
        assertThat(scratch).isEmptyDirectory();
    }

    @Test
    void aFailingRankStillEndsTheJob() {
        Command.Result result = work.command(
                        tool("mpirun", "openmpi"), "-np", 2, LAUNCHER, "--", messagesJob("openmpi", "fail"))
                .run();

        assertThat(result.status()).isEqualTo(7);
    }

    @Test
    void severalRunsInsideALauncherAreRefusedOnce() {
        Command.Result result = work.command(tool("mpirun", "mpich"), "-np", 3, LAUNCHER, "-n", 2, "--", "true")
                .run();

        assertThat(result.status()).isNotZero();
        assertThat(result.err()).containsOnlyOnce("a launcher starts its ranks only once");
    }

    @Test
    void aJobWithAnUnprofiledRankRunsOnAndGivesNoFigure() {
        List<Object> app = slackJob("mpich", 1);
        Command.Result result = work.command(tool("mpirun", "mpich"), "-np", 1, LAUNCHER, "--", app, ":", "-np", 1, app)
                .succeed();

        assertThat(result.out()).isEqualTo("finished\n");
        assertThat(work.experiments()).isEmpty();
        assertThat(work.profile().runs().get(0).notes()).anyMatch(note -> note.contains("cannot be followed"));
    }

    /** Starts the launcher's ranks each with a host of its own. */
    private Command onTwoHosts(String library, List<Object> app) {
        String script = "ROCPROFSYS_CAUSAL_HOST=$PMI_RANK$PMIX_RANK exec \"$@\"";
        return work.command(
                LAUNCHER, "-l", "app", "--", tool("mpirun", library), "-np", 2, "sh", "-c", script, "sh", app);
    }

    @Test
    void twoHostsWriteOneProfileWithTheLinesOfBoth() {
        Command.Result result = onTwoHosts("mpich", slackJob("mpich", 4)).succeed();

        assertThat(result.err()).containsOnlyOnce("for the whole report").contains("ran on 2 hosts");
        assertOneProfileOfBothRanks();
        assertThat(work.profile().runs().get(0).info().hosts()).isEqualTo(2);
        assertThat(work.experiments())
                .anyMatch(made -> made.location().equals(ON_RANK_1) && made.selectedNanos() > 0)
                .allMatch(made -> made.changePercent() <= 50);
    }

    @ParameterizedTest
    @ValueSource(strings = {"mpich", "openmpi", "openmpi=5", "mpich=5", "mpich=5_abi"})
    void theHostsLettersNeverReachTheProgram(String library) {
        Command.Result result = onTwoHosts(library, messagesJob(library, "any")).succeed();

        assertThat(result.out()).isEqualTo("every message was mine\n");
        assertThat(work.profile().ranks().values().stream().flatMap(List::stream))
                .contains(0, 1);
    }

    @Test
    void theStencilExampleComputesTheSameUnderTheProfiler() {
        Path source = Product.ROOT.resolve("examples/causal/stencil/stencil.c");
        Path app = work.build(tool("mpicc", "mpich"), "app", "-fopenmp", source, "-lm");
        List<Object> job = List.of(tool("mpirun", "mpich"), "-np", 2, app, 50);
        List<String> outputs = Stream.of(work.command(job), work.command(LAUNCHER, "--", job))
                .map(command -> command.env("OMP_NUM_THREADS", 1).succeed().out())
                .toList();

        assertThat(outputs.get(1)).startsWith("mean temperature").isEqualTo(outputs.get(0));
        assertThat(work.visits()).containsEntry("MPI_Allreduce", 50L);
    }
}
