package causal.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import causal.core.Run;
import causal.core.Tally;
import causal.core.Throughput;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/**
 * Types each command of the README and of the tutorial into a shell, unchanged and in order, in a folder that looks like a
 * built checkout. The programs that the README leaves to its reader are in {@code programs/manual}.
 */
@Tag("slow")
class ManualCommandsTest {
    private static final Page README = Page.read(Product.ROOT.resolve("README.md"));
    private static final Page TUTORIAL = Page.read(Product.ROOT.resolve("docs/tutorial.md"));
    private static final Path PROGRAMS = Product.PROGRAMS.resolve("manual");

    /** The beginnings of the commands that a test cannot run, and why not. */
    private static final Map<String, String> NOT_RUN = Map.of(
            "mvn ", "This test is a part of that build.",
            "./demo", "It runs Maven too. .ci/run runs it, on a clean tree.",
            "git clone URL", "It needs the network, and URL stands for an address.",
            "sudo apt-get install", "It would change the machine. DebianPackageTest checks the package.");

    /** What a command prints, by a part of the command. None of it depends on a measured figure. */
    private static final Map<String, String> PRINTS = Map.of(
            "--what-if parse=", "parse",
            "--what-if thumbnails.c:", "If thumbnails.c:68 took",
            "report --top", "stbi_write_png_to_func",
            "./thumbnails ", "which is lossless",
            "./tuned ", "which is lossless",
            "--compare", "What the change really gained");

    /** Each command gets a shell of its own, so the variables and the folder pass to the next through a file. */
    private static final String SHELL = """
            set -a
            source "$0" && cd "$PWD" || exit
            eval "$1" || exit
            export -p >"$0"
            """;

    private static final Pattern PLACE = Pattern.compile("--progress (\\S+)");
    private static final int ENOUGH_SAMPLES = 100;

    @TempDir
    Path checkout;

    @BeforeEach
    void layOutACheckout() throws IOException {
        Files.createFile(checkout.resolve("shell-state"));
        Files.createSymbolicLink(checkout.resolve("bin"), Product.ROOT.resolve("bin"));
        Files.createSymbolicLink(checkout.resolve("examples"), Product.ROOT.resolve("examples"));
        Files.createSymbolicLink(
                Files.createDirectory(checkout.resolve("target")).resolve("stage"), Product.STAGE);
    }

    @TestFactory
    Stream<DynamicTest> theReadmesCommandsWork() throws IOException {
        for (String source : List.of("app.c", "app.py", "Server.java", "server.go")) {
            Files.copy(PROGRAMS.resolve(source), checkout.resolve(source));
        }
        new Command(checkout, "cc", "-O2", "-g", "app.c", "-o", "app").succeed();
        return testsOf(README);
    }

    @TestFactory
    Stream<DynamicTest> theTutorialsCommandsWork() {
        Peers.file("/usr/include/stb/stb_image_resize.h", "libstb-dev");
        Peers.file("/usr/include/zlib.h", "zlib1g-dev");
        Peers.command("pkg-config", "pkg-config");
        return testsOf(TUTORIAL);
    }

    @Test
    void noCommandHidesInAnotherKindOfBlockAndNoRuleIsStale() {
        var both = new Page(README.text() + TUTORIAL.text());
        assertThat(both.languagesOfBlocks()).isSubsetOf("sh", "c", "text");
        assertThat(NOT_RUN.keySet()).allMatch(start -> both.commands().stream().anyMatch(it -> it.startsWith(start)));
        assertThat(PRINTS.keySet()).allMatch(part -> both.commands().stream().anyMatch(it -> it.contains(part)));
    }

    private Stream<DynamicTest> testsOf(Page page) {
        return page.commands().stream()
                .filter(line -> NOT_RUN.keySet().stream().noneMatch(line::startsWith))
                .map(line -> dynamicTest(line, () -> check(line)));
    }

    private void check(String line) throws IOException {
        provideWhatItNeeds(line);
        Command.Result result = line.contains("rocprof-sys-causal -")
                ? profile(line)
                : shell(line).succeed();
        PRINTS.forEach((part, text) -> {
            if (line.contains(part)) assertThat(result.out()).as(line).contains(text);
        });
        if (line.contains("--format html")) {
            assertThat(find("causal-report.html")).as(line).hasSize(1);
        }
    }

    private void provideWhatItNeeds(String line) {
        if (line.contains("python3")) Peers.command("python3", "python3");
        if (line.contains("go-server")) Peers.command("go", "golang-go");
        if (line.contains("--pid")) Peers.tracing();
        if (line.contains("server.jar")) {
            Path tools = Path.of(System.getProperty("java.home"), "bin");
            new Command(checkout, tools.resolve("javac"), "--release", 17, "Server.java").succeed();
            new Command(checkout, tools.resolve("jar"), "cfe", "server.jar", "Server", "Server.class").succeed();
        }
        if (line.contains("mpirun")) {
            Peers.command("mpirun", "openmpi-bin");
            Path compiler = Peers.command("mpicc", "libopenmpi-dev");
            new Command(checkout, compiler, "-O2", "-g", "-DMPI", "app.c", "-o", "solver").succeed();
        }
    }

    private Command.Result profile(String line) throws IOException {
        Files.deleteIfExists(checkout.resolve("stop"));
        if (!line.contains("server.pid")) return profileUntilRecorded(line);
        try (Command.Running server = new Command(checkout, checkout.resolve("app")).start()) {
            Files.writeString(checkout.resolve("server.pid"), server.process().pid() + "\n");
            return profileUntilRecorded(line);
        }
    }

    /** The README's programs work until they are told to stop, so the machine's speed does not matter. */
    private Command.Result profileUntilRecorded(String line) throws IOException {
        List<Run> earlier = runs();
        BooleanSupplier isRecorded = () -> runs().stream()
                .filter(run -> earlier.stream()
                        .noneMatch(old -> old.info().id().equals(run.info().id())))
                .anyMatch(run -> hasSamplesAndVisits(run, pointOf(line)));
        try (Command.Running running = shell(line).start()) {
            Profiled.waitUntil(line, () -> !running.process().isAlive() || isRecorded.getAsBoolean());
            Files.createFile(checkout.resolve("stop"));
            Command.Result result = running.finish();
            assertThat(result.status()).as("%s: %s", line, result).isZero();
            assertThat(isRecorded.getAsBoolean())
                    .as("%s records samples and visits: %s", line, result)
                    .isTrue();
            return result;
        }
    }

    private static Optional<String> pointOf(String line) {
        Matcher place = PLACE.matcher(line);
        if (place.find()) return Optional.of(place.group(1));
        if (line.contains("mpirun")) return Optional.of("MPI_Allreduce");
        return line.matches(".* \\./(thumbnails|tuned) .*") ? Optional.of("thumbnail") : Optional.empty();
    }

    private static boolean hasSamplesAndVisits(Run run, Optional<String> point) {
        long samples = run.tallies().stream()
                .flatMap(tally -> tally.samples().stream())
                .filter(each -> each.stack().location() != null)
                .mapToLong(Tally.Samples::count)
                .sum();
        List<String> visited = run.tallies().stream()
                .flatMap(tally -> tally.visits().stream())
                .filter(count -> count.visits() > 0)
                .map(Throughput::point)
                .toList();
        return samples >= ENOUGH_SAMPLES && point.map(visited::contains).orElse(true);
    }

    private List<Run> runs() {
        return find("causal").stream()
                .flatMap(folder -> Profiled.profile(folder.getParent()).runs().stream())
                .toList();
    }

    /** What the commands have written under this name, in the checkout's top, the tutorial's folder or an output folder. */
    private List<Path> find(String name) {
        return Stream.of(checkout, checkout.resolve("target/tutorial"))
                .flatMap(folder -> Stream.concat(Stream.of(folder), outputFoldersIn(folder)))
                .map(folder -> folder.resolve(name))
                .filter(Files::exists)
                .toList();
    }

    private static Stream<Path> outputFoldersIn(Path folder) {
        File[] found = folder.toFile().listFiles((parent, name) -> name.matches("rocprofsys-.*-output"));
        return found == null ? Stream.empty() : Stream.of(found).map(File::toPath);
    }

    private Command shell(String line) {
        var command = new Command(checkout, "bash", "-c", SHELL, checkout.resolve("shell-state"), line);
        return ParallelWork.allowingMpi(command).env("BROWSER", "true");
    }
}
