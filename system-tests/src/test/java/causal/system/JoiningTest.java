package causal.system;

import static causal.system.Profiled.SPED_UP;
import static org.assertj.core.api.Assertions.assertThat;

import causal.core.Profile;
import causal.core.Run;
import causal.core.format.Profiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Commands that are started apart, and profiled as one program. */
@Tag("slow")
class JoiningTest {
    private static final String FIRST = "this is the first command";

    @TempDir
    static Path binaries;

    @TempDir
    Path folder;

    private final String name = UUID.randomUUID().toString();
    private final List<Profiled> started = new ArrayList<>();

    @BeforeAll
    static void build() throws IOException {
        Files.move(Cases.compile(binaries, "services.c"), binaries.resolve("server"));
        Files.move(Cases.compile(binaries, "services.c", "-DCLIENT"), binaries.resolve("client"));
    }

    @AfterEach
    void endAll() {
        started.forEach(Profiled::close);
    }

    @Test
    void aServerAndItsClientHaveOneProfileThatSaysWhichIsWorthSpeedingUp() throws IOException {
        Profiled server = join("--", service("server", "stop-server", 3));
        Profiled client = join("-m", "function", "--", service("client", "stop", 4));
        client.await(20, SPED_UP).await(() -> report("--by", "process").contains("Optimise the process \"server\""));

        Command.Result ofClient = client.stop();
        assertThat(ofClient.status()).isEqualTo(4);
        assertThat(ofClient.err()).contains("ignored -m", "services.c:", "for the whole report");
        assertThat(server.launcher().isAlive()).isTrue();
        Files.createFile(folder.resolve("stop-server"));
        assertThat(server.stop().status()).isEqualTo(3);

        assertThat(Profiled.profile(folder).runs())
                .singleElement()
                .satisfies(run -> assertThat(run.info().command())
                        .containsSubsequence(binaries + "/client", "+", binaries + "/server")
                        .doesNotContain("stop-server"));
        assertThat(report("--by", "process", "--format", "csv")).contains(",server,", ",client,");
    }

    @Test
    void theOthersAreStillProfiledWhenTheFirstIsKilledAndTheLastFindsTheProfileWhole() {
        Profiled first = join("--", "sleep", "1000");
        Profiled server = join("--", service("server", "never", 0));
        Profiled client = join("--", service("client", "stop", 0));
        first.launcher().destroyForcibly().onExit().join();
        long before = Profiled.experiments(folder).filter(SPED_UP).count();
        client.await((int) before + 10, SPED_UP).succeed();

        server.launcher().destroy();
        assertThat(server.stop().status()).isEqualTo(128 + 15);
        assertThat(Profiled.profile(folder).runs()).hasSize(1);
        assertThat(Profiles.read(List.of(folder.resolve("causal/experiments.coz")))
                        .runs()
                        .get(0)
                        .experiments())
                .hasSize((int) Profiled.experiments(folder)
                        .filter(each -> !each.isControl()
                                && !each.location().isWide()
                                && !each.location().isCallSite())
                        .count());
        assertThat(join("--", "true").errorsSoFar()).contains(FIRST);
    }

    @Test
    void ofCommandsThatStartAtOnceExactlyOneIsTheFirst() {
        List<Profiled> all = Stream.of("server", "client", "client", "client")
                .map(program -> start("--", service(program, "stop", 0)))
                .toList();
        all.forEach(this::awaitRole);
        all.get(1).await(1, SPED_UP);

        assertThat(all.stream().map(Profiled::succeed).toList())
                .filteredOn(result -> result.err().contains(FIRST))
                .hasSize(1);
        assertThat(Profiled.profile(folder).runs()).hasSize(1);
    }

    @Test
    void aCommandOutlivesTheProfilerAndOneThatCannotStartHarmsNobody() {
        Profiled server = join("--", service("server", "stop", 0));
        Profiled client = join("--", service("client", "stop", 5));
        Command.Result typo = launcher("--", "./typo").run();
        assertThat(typo.status()).isEqualTo(127);
        assertThat(typo.err()).contains("cannot run ./typo");
        client.await(1, SPED_UP);

        server.launcher()
                .children()
                .filter(child -> child.info().command().orElse("").endsWith("/java"))
                .forEach(ProcessHandle::destroyForcibly);
        client.await(() -> client.errorsSoFar().contains("client runs on unprofiled"));
        assertThat(client.stop().status()).isEqualTo(5);
        assertThat(server.stop().status()).isZero();
    }

    @Test
    void whenTheDurationIsUpEveryCommandShowsTheFindingsAndRunsOn() throws IOException {
        Profiled server = join("-d", "1", "--", service("server", "stop", 0));
        Profiled client = join("--", service("client", "stop", 0));
        for (Profiled each : List.of(server, client))
            each.await(() -> each.errorsSoFar().contains("for the whole report"));
        long bytes = Files.size(journal());

        assertThat(launcher("--", "true").succeed().err()).contains("true is not profiled");
        assertThat(client.succeed().err()).containsOnlyOnce("for the whole report");
        assertThat(server.succeed().err()).containsOnlyOnce("for the whole report");
        assertThat(journal()).hasSize(bytes);
    }

    @Test
    void anotherUserNeitherJoinsNorReads() throws IOException {
        Peers.root();
        List<Object> otherUser =
                List.of(Peers.command("setpriv", "util-linux"), "--reuid=65534", "--regid=65534", "--clear-groups");
        Files.createDirectories(journal().getParent());
        Files.createFile(journal());
        new Command(folder, "sh", "-c", "cp -r \"$0\" product && chmod -R a+rwX .", Product.STAGE).succeed();
        Profiled server = join("--", service("server", "stop", 0));
        Profiled client = join("--", service("client", "stop", 0));
        client.await(1, SPED_UP);

        List<Object> launcher = List.of(otherUser, "product/bin/rocprof-sys-causal", "--join", name, "--", "true");
        assertThat(new Command(folder, launcher).env("HOME", folder).succeed().err())
                .contains(FIRST);
        Command.Result intoOurs = new Command(folder, launcher)
                .env("ROCPROFSYS_OUTPUT_PATH", folder)
                .run();
        assertThat(intoOurs.status()).isOne();
        assertThat(intoOurs.err()).contains("belongs to another user");
        client.succeed();
        server.succeed();

        assertThat(Profiled.profile(folder).runs().get(0).info().command()).doesNotContain("true");
        for (String ending : List.of("jsonl", "coz", "json")) {
            Path file = folder.resolve("causal/experiments." + ending);
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                    .isEqualTo("rw-------");
        }
        assertThat(new Command(folder, otherUser, "cat", journal()).run().err()).contains("Permission denied");
    }

    @Test
    void theProgramsOwnFilesKeepTheirUsualPermissions() {
        assertThat(launcher("--", "sh", "-c", "umask").succeed().out())
                .isEqualTo(new Command(folder, "sh", "-c", "umask").succeed().out());
    }

    @Test
    void runsAddUpInAnyOrderUntilALateCommandIsRebuilt() throws IOException {
        List<Object> client = List.of("./client", "stop", 0);
        List<Object> server = service("server", "stop", 0);
        Files.copy(binaries.resolve("client"), folder.resolve("client"));
        profileTogether(server, client);
        profileTogether(client, server);
        assertThat(latest().runs()).hasSize(2);

        Files.delete(folder.resolve("client"));
        Files.move(Cases.compile(folder, "services.c", "-DCLIENT", "-O0"), folder.resolve("client"));
        profileTogether(server, client);
        assertThat(latest().runs()).hasSize(1);
        assertThat(latest().notes()).contains("2 runs of other builds were left out.");
    }

    @Test
    void aJvmJoinsWithAPlaceOfItsOwnAndGoesByItsMainClass() {
        String[] words = {
            "--release",
            "17",
            "-d",
            folder.toString(),
            Product.PROGRAMS.resolve("jvm/shop/Shop.java").toString()
        };
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, words))
                .isZero();
        Profiled server = join("-w", "0.1", "--", service("server", "stop", 0));
        Path java = Path.of(System.getProperty("java.home"), "bin/java");
        Profiled shop = join("--progress", "Shop.handle", "--", java, "-cp", ".", "shop.Shop", "compute", 100_000);
        shop.await(1, SPED_UP.and(each -> each.location().name().startsWith("shop/Shop.java:")))
                .succeed();
        server.succeed();

        assertThat(Profiled.stacks(folder).map(stack -> stack.setting().process()))
                .contains("java shop.Shop");
    }

    private void profileTogether(List<Object> first, List<Object> second) throws IOException {
        Files.deleteIfExists(folder.resolve("stop"));
        int before = Profiled.profile(folder).runs().size();
        List<Profiled> both = List.of(join("--", first), join("--", second));
        both.get(1)
                .await(() -> Profiled.profile(folder).runs().stream()
                        .skip(before)
                        .map(Run::experiments)
                        .anyMatch(experiments -> !experiments.isEmpty()));
        both.forEach(Profiled::succeed);
    }

    private Profile latest() {
        return Profiles.lastCommand(Profiles.newestBuild(Profiled.profile(folder)));
    }

    private static List<Object> service(String program, String lastFile, int status) {
        return List.of(binaries.resolve(program), lastFile, status);
    }

    private Command launcher(Object... words) {
        return new Command(folder, Product.LAUNCHER, "--join", name, List.of(words))
                .env("ROCPROFSYS_OUTPUT_PATH", folder);
    }

    private Profiled start(Object... words) {
        var command = new Profiled(folder, launcher(words));
        started.add(command);
        return command;
    }

    private Profiled join(Object... words) {
        return awaitRole(start(words));
    }

    private Profiled awaitRole(Profiled command) {
        return command.await(() ->
                command.errorsSoFar().contains(FIRST) || command.errorsSoFar().contains("joined " + name));
    }

    private Path journal() {
        return folder.resolve("causal/experiments.jsonl");
    }

    private String report(Object... words) {
        return new Command(folder, Product.REPORT, List.of(words), journal())
                .succeed()
                .out();
    }
}
