package causal.system;

import static causal.system.Pythons.DEBIAN;
import static causal.system.Pythons.SCRIPTS;
import static org.assertj.core.api.Assertions.assertThat;

import causal.analysis.verdicts.Analysis;
import causal.analysis.verdicts.Finding;
import causal.core.Location;
import causal.core.Profile;
import causal.core.Stack;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Python programs as they come: with native code, libraries, threads, workers and coroutines. */
class PythonTest {
    @TempDir
    Path folder;

    private static Predicate<Stack> at(String file, String comment) {
        Location line = ParallelWork.line(SCRIPTS.resolve(file), comment);
        return stack -> line.equals(stack.location());
    }

    private Command.Result profileUntil(List<Predicate<Stack>> kinds, Object... words) {
        try (var run = new Profiled(folder, words)) {
            kinds.forEach(kind -> run.await(() -> Profiled.stacks(folder).anyMatch(kind)));
            return run.succeed();
        }
    }

    private String report(Object... options) {
        return new Command(folder, Product.REPORT, List.of(options), "causal")
                .succeed()
                .out()
                .replace('\n', ' ');
    }

    @ParameterizedTest
    @ValueSource(strings = {"python=3.9", "python=3.15"})
    void anExtensionOfTheUsersHasItsLinesBetweenThePythonFrames(String name) {
        List<Object> python = Pythons.named(name);
        String headers = new Command(folder, python, "-c", "import sysconfig; print(sysconfig.get_path('include'))")
                .succeed()
                .out()
                .strip();
        new Command(
                        folder,
                        List.of("gcc -g -O1 -shared -fPIC -o extension.so -I".split(" ", -1)),
                        headers,
                        SCRIPTS.resolve("extension.c"))
                .succeed();
        profileUntil(
                List.of(
                        at("extension.c", "// its own")
                                .and(stack -> String.join(">", stack.frames()).endsWith("extended.handle>churn")),
                        at("extended.py", "# called back")
                                .and(stack -> String.join(">", stack.frames())
                                        .contains("extended.handle>churn>extended.callback"))),
                "--",
                "sh",
                "-c",
                "PYTHONPATH=. exec \"$0\" \"$@\"",
                python,
                SCRIPTS.resolve("extended.py"));
    }

    @Test
    void numpysTimeCountsForTheLineThatCalledItAlsoInAVirtualEnvironment() {
        Peers.file("/usr/lib/python3/dist-packages/numpy", "python3-numpy");
        new Command(folder, Pythons.named(DEBIAN), "-m", "venv", "--without-pip", "--system-site-packages", "venv")
                .succeed();
        profileUntil(
                List.of(at("arrays.py", "# sorts")
                        .and(stack -> stack.frames().contains("numpy.core.fromnumeric.sort"))
                        .and(stack -> stack.setting().callee().startsWith("numpy."))),
                "--",
                "venv/bin/python",
                SCRIPTS.resolve("arrays.py"));
        assertThat(Profiled.sampledNames(folder)).allMatch(line -> line.contains("/arrays.py:"));
    }

    @Test
    @Tag("slow")
    void anInstalledApplicationIsInScopeAndItsServerIsNot() throws IOException {
        Peers.file("/usr/lib/python3/dist-packages/httpbin", "python3-httpbin");
        String address = "127.0.0.1:" + Peers.freePort();
        Path curl = Peers.command("curl", "curl");
        try (var run =
                new Profiled(folder, "--", Peers.command("gunicorn", "gunicorn"), "-b", address, "httpbin:app")) {
            run.await(() -> {
                new Command(folder, curl, "-s", "--noproxy", "*", "http://" + address + "/headers?[1-300]").run();
                return Profiled.stacks(folder).anyMatch(stack -> stack.frames().contains("httpbin.helpers.get_dict"));
            });
        }
        assertThat(Profiled.stacks(folder)
                        .filter(stack -> stack.location().name().contains(".py:")))
                .allMatch(stack -> stack.location().name().contains("/httpbin/"));
        assertThat(report("--by", "subtree", "--format", "csv")).doesNotContain("SyncWorker.handle,");
    }

    @Test
    void aLineThatAwaitsSaysWhatItsFigureLeavesOut() throws IOException {
        Files.writeString(folder.resolve("app.py"), """
                import asyncio, time
                async def main():
                    while time.process_time() < 0.5:
                        await asyncio.sleep(sum(range(99999)) * 0)
                asyncio.run(main())
                """);
        new Command(folder, Product.LAUNCHER, "--", Pythons.named(DEBIAN), "app.py")
                .env("ROCPROFSYS_OUTPUT_PATH", folder)
                .succeed();
        assertThat(report()).containsOnlyOnce("This figure is for its computing alone");
    }

    @Test
    void aSourceScopeBringsALibraryIn() {
        profileUntil(
                List.of(stack -> stack.location().name().contains("/json/encoder.py:")),
                "-S",
                "json",
                "--",
                Pythons.named(DEBIAN),
                SCRIPTS.resolve("lines.py"));
        assertThat(Profiled.sampledNames(folder)).allMatch(line -> line.contains("/json/"));
    }

    @Test
    void anInterpreterThatIsOpenedAsALibraryHasLinesAndPlaces() {
        Path library = Peers.file(
                "/usr/lib/" + System.getProperty("os.arch").replace("amd64", "x86_64")
                        + "-linux-gnu/libpython3.11.so.1",
                "libpython3.11");
        new Command(folder, "gcc", "-o", "host", SCRIPTS.resolve("embedding.c")).succeed();
        try (var run = new Profiled(
                folder, "--progress", "handle", "--", "./host", library, "-B", SCRIPTS.resolve("lines.py"))) {
            run.await(() -> Profiled.stacks(folder).anyMatch(at("lines.py", "# its own")));
            assertThat(new Marked(run.succeed(), folder).counts()).containsOnlyKeys("handle");
        }
    }

    @Test
    void anUnknownVersionIsProfiledAsNativeCode() {
        new Command(
                        folder,
                        "gcc",
                        "-g",
                        "-rdynamic",
                        "-DVERSION=\"3.99.0\"",
                        "-o",
                        "python3",
                        SCRIPTS.resolve("embedding.c"))
                .succeed();
        assertThat(profileUntil(List.of(at("embedding.c", "// native")), "--", "./python3")
                        .err())
                .contains("Python 3.99.0 is not a version that the profiler knows");
    }

    @Test
    void anEditedScriptIsAnotherBuild() throws IOException {
        String script = "import time\nwhile time.process_time() < 0.3: sum(range(9999))\n";
        for (String text : List.of(script, script, "\n" + script)) {
            Files.writeString(folder.resolve("app.py"), text);
            new Command(folder, Product.LAUNCHER, "--", Pythons.named(DEBIAN), "app.py")
                    .env("ROCPROFSYS_OUTPUT_PATH", folder)
                    .succeed();
            assertThat(report()).contains(text.equals(script) ? "app.py:2" : "app.py:3");
        }
        assertThat(report()).doesNotContain("app.py:2");
    }

    private Finding targetOf(String shape) {
        new Command(
                        folder,
                        Product.LAUNCHER,
                        "--progress",
                        "visit",
                        "--",
                        Pythons.named(DEBIAN),
                        SCRIPTS.resolve("shapes.py"),
                        shape,
                        8)
                .env("ROCPROFSYS_OUTPUT_PATH", folder)
                .succeed();
        Profile profile = Profiled.profile(folder);
        Location target = ParallelWork.line(SCRIPTS.resolve("shapes.py"), "# the target");
        return Analysis.rank(profile, Analysis.metrics(profile).get(0)).findings().stream()
                .filter(finding -> finding.location().equals(target))
                .findFirst()
                .orElseThrow();
    }

    @Test
    @Tag("slow")
    @Tag("statistical")
    void threadsThatTakeTurnsAllCountAndTheReportBlamesTheLock() {
        assertThat(targetOf("threads").gain().value()).isBetween(12.0, 38.0);
        assertThat(report()).contains("The interpreter's lock is the limit");
        assertThat(report("--by", "lock")).contains(Location.INTERPRETER_LOCK);
    }

    @Test
    @Tag("slow")
    @Tag("statistical")
    void aWorkerWithSlackIsWorthLittle() {
        assertThat(targetOf("processes").gain().low()).isLessThan(8);
        assertThat(report()).doesNotContain("The interpreter's lock is the limit");
    }

    @Test
    @Tag("slow")
    void partOfCPythonsOwnSuitePasses() {
        Peers.file("/usr/lib/python3.11/test/test_threading.py", "libpython3.11-testsuite");
        List<String> suite = List.of(
                "-m test test_threading test_signal test_asyncio.test_tasks test_asyncio.test_locks test_multiprocessing_fork"
                        .split(" ", -1));
        List<String> chosen = List.of(
                        "*.ThreadTests.*",
                        "*.PosixTests.*",
                        "*.PendingSignalsTests.*",
                        "*.test_asyncio.*",
                        "*.WithProcessesTestQueue.*",
                        "*.WithProcessesTestLock.*")
                .stream()
                .map(pattern -> "--match=" + pattern)
                .toList();
        Command.Result result = new Command(
                        folder,
                        // A build in the background has inherited an ignored SIGINT, under which the suite fails.
                        List.of("env", "--default-signal=INT"),
                        Product.LAUNCHER,
                        "-S",
                        "test",
                        "--progress",
                        "unittest.case.TestCase.run",
                        "--",
                        Pythons.named(DEBIAN),
                        suite,
                        chosen)
                .env("ROCPROFSYS_OUTPUT_PATH", folder)
                .succeed();
        assertThat(result.out()).contains("All 5 tests OK");
        assertThat(new Marked(result, folder).counts().get("unittest.case.TestCase.run"))
                .isGreaterThan(500);
    }
}
