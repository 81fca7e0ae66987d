package causal.system;

import static causal.system.Product.LAUNCHER;
import static org.assertj.core.api.Assertions.assertThat;

import causal.core.Run;
import causal.core.Throughput;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code --pid}: a program that was started without the profiler is profiled, and is left as it was. */
@Tag("slow")
class AttachTest {
    private static final Path SOURCES = Product.PROGRAMS.resolve("attach");
    private static final List<String> NOBODY = List.of("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups");

    private final List<Command.Running> started = new ArrayList<>();
    private Path folder;
    private Command.Running service;
    private long pid;

    @BeforeEach
    void build(@TempDir Path scratch) {
        Peers.tracing();
        folder = scratch;
        Path libraries = Product.STAGE.resolve("lib");
        new Command(folder, "sh", "-c", "cp -P \"$0\"/librocprof-sys-user.so* . && chmod a+rwx .", libraries).succeed();
        Cases.compile(folder, "attach/service.c", "-L.", "-Wl,-z,now,-rpath,$ORIGIN", "-lrocprof-sys-user");
    }

    @AfterEach
    void endAll() {
        started.forEach(Command.Running::close);
    }

    private void start(Object... words) {
        service = new Command(folder, words).start();
        started.add(service);
        Profiled.waitUntil("the program", () -> Files.exists(folder.resolve("ready")));
        pid = service.process().pid();
    }

    private void touch(String name) {
        new Command(folder, "touch", name).succeed();
    }

    private void expectUnharmed() {
        touch("stop");
        Command.Result result = service.finish();
        assertThat(result.status()).as("%s", result).isZero();
        assertThat(result.out()).endsWith("unharmed\n");
    }

    private Profiled attach(Object... options) {
        return new Profiled(folder, "--pid", pid, List.of(options));
    }

    private Command.Result interrupt(Profiled run) {
        new Command(folder, "sh", "-c", "kill -INT $0", run.launcher().pid()).succeed();
        return run.awaitEnd();
    }

    private Command.Result attachBriefly(Object... launcher) {
        return new Command(folder, List.of(launcher), "--pid", pid, "-d", "0.1")
                .env("ROCPROFSYS_OUTPUT_PATH", folder)
                .run();
    }

    private static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private String proc(String name) {
        return read(Path.of("/proc/" + pid, name));
    }

    private boolean isAttached() {
        return proc("maps").contains("rocprof-sys-causal-memory");
    }

    /** What the kernel shows of its signals, timers and descriptors. */
    private List<String> state() {
        String script = "grep -E '^(Sig(Blk|Ign|Cgt)|Threads)' status; cat timers; ls fd";
        return new Command(folder, "sh", "-c", "cd /proc/$0; " + script, pid)
                .succeed()
                .out()
                .lines()
                .toList();
    }

    private boolean hasSampled(String source, String mark) {
        String line = ParallelWork.line(SOURCES.resolve(source), "// " + mark).name();
        return Profiled.sampledNames(folder).anyMatch(line::endsWith);
    }

    private Stream<String> visitedPoints(int run) {
        List<Run> runs = Profiled.profile(folder).runs();
        return runs.stream()
                .skip(run)
                .limit(1)
                .flatMap(each -> each.experiments().stream())
                .filter(Profiled.SPED_UP)
                .flatMap(experiment -> experiment.throughputs().stream())
                .filter(visits -> visits.visits() > 0)
                .map(Throughput::point);
    }

    private void profileUntilVisited(int run, String point, Object... options) {
        try (var attached = attach(options)) {
            attached.await(() -> visitedPoints(run).anyMatch(point::equals));
            Command.Result result = interrupt(attached);
            assertThat(result.status()).isZero();
            assertThat(result.err()).contains("detached; process " + pid + " runs on", "Throughput at");
        }
    }

    @Test
    void eachAttachAddsARunAndCtrlCLeavesTheProgramAsItWas() {
        start("./service", "steps");
        List<String> before = state();
        for (int run = 0; run < 2; run++) {
            profileUntilVisited(run, "step", "--progress", "step");
            assertThat(isAttached()).isFalse();
            assertThat(state()).isEqualTo(before);
        }
        assertThat(hasSampled("service.c", "step")).isTrue();
        expectUnharmed();
    }

    @Test
    void theProgramsOwnMarksCount() {
        start("./service", "marked");
        for (int run = 0; run < 2; run++) profileUntilVisited(run, "own mark");
        expectUnharmed();
    }

    @ParameterizedTest
    @CsvSource({"computing,", "allocating,", "allocating, libjemalloc.so.2", "waiting,"})
    void noRegisterLockOrWaitIsDisturbed(String name, String allocator) {
        Object preload = allocator == null ? "" : Peers.file("/usr/lib/x86_64-linux-gnu/" + allocator, "libjemalloc2");
        start("env", "LD_PRELOAD=" + preload, "./service", name);
        Command.Result result = attachBriefly(LAUNCHER, "-n", 5);
        assertThat(result.status()).as("%s", result).isZero();
        assertThat(result.err()).doesNotContain("cannot attach");
        assertThat(Profiled.profile(folder).runs()).hasSize(5);
        expectUnharmed();
    }

    @Test
    void presentAndLaterThreadsAndChildrenAreProfiled() {
        start("./service", "family");
        try (var run = attach()) {
            run.await(() -> run.errorsSoFar().contains("attached to"));
            touch("grow");
            run.await(() -> Stream.of("old thread", "new thread", "forked", "executed")
                    .allMatch(mark -> hasSampled("service.c", mark)));
            interrupt(run);
        }
        expectUnharmed();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theProfilersDeathDetaches(boolean isOfDriver) {
        start("./service", "steps");
        List<String> before = state();
        try (var run = attach("--progress", "step")) {
            run.await(1, Profiled.SPED_UP);
            ProcessHandle starter = run.launcher().toHandle();
            ProcessHandle driver = starter.children().findFirst().orElseThrow();
            (isOfDriver ? driver : starter).destroyForcibly();
            Profiled.waitUntil("the detaching", () -> !isAttached() && state().equals(before));
            driver.destroyForcibly();
        }
        expectUnharmed();
    }

    @Test
    void aThreadThatIsStillBorrowedWhenTheDriverDiesFindsItsWayBack() {
        Path allocator = Cases.compile(folder, "attach/slow_malloc.c", "-shared", "-fPIC");
        start("env", "LD_PRELOAD=" + allocator, "./service", "computing");
        String mask = state().get(1);
        try (var run = attach()) {
            run.await(() -> Files.exists(folder.resolve("borrowed")));
        }
        Profiled.waitUntil("the driver's end", () -> proc("status").contains("TracerPid:\t0"));
        touch("go");
        Profiled.waitUntil("its own mask", () -> state().contains(mask));
        expectUnharmed();
    }

    @Test
    void fromOutsideItsNamespacesWithTheProfilersFolderHidden() {
        Peers.root();
        String script =
                "mount -t tmpfs none \"$0\" && mkdir own && mount -t tmpfs none own && cp service lib* own && exec own/service steps";
        start(
                "unshare",
                "--mount",
                "--pid",
                "--ipc",
                "--net",
                "--fork",
                "--mount-proc",
                "sh",
                "-c",
                script,
                Product.STAGE);
        pid = service.process().children().findFirst().orElseThrow().pid();
        profileUntilVisited(0, "step", "--progress", "step");
        assertThat(hasSampled("service.c", "step")).isTrue();
        expectUnharmed();
    }

    @Test
    void anOrdinaryUserAttachesToTheirOwnProcessOnly() {
        Peers.root();
        new Command(folder, "sh", "-c", "cp -r \"$0\" product && chmod -R a+rwX .", Product.STAGE).succeed();
        start("./service", "steps");
        String maps = proc("maps");
        Command.Result refused = attachBriefly(NOBODY, "product/bin/rocprof-sys-causal");
        assertThat(refused.status()).isEqualTo(1);
        assertThat(refused.err()).contains("ptrace is refused", "another user", "CAP_SYS_PTRACE");
        assertThat(proc("maps")).isEqualTo(maps);
        expectUnharmed();

        new Command(folder, "rm", "ready", "stop").succeed();
        start(NOBODY, "./service", "steps");
        assertThat(attachBriefly(NOBODY, "product/bin/rocprof-sys-causal").err())
                .contains(Peers.hasYama() ? "ptrace_scope" : "detached");
        expectUnharmed();
    }

    @Test
    void aProcessThatIsBeingProfiledIsLeftToThatRun() {
        start("./service", "steps");
        try (var run = attach()) {
            run.await(() -> run.errorsSoFar().contains("attached to"));
            assertThat(attachBriefly(LAUNCHER).err()).contains("already being profiled");
            assertThat(isAttached()).isTrue();
            interrupt(run);
        }
        expectUnharmed();
    }

    @Test
    void insideAContainerWhoseFilterRefusesToPassDescriptors() {
        Path forbid = Cases.compile(folder, "forbid.c");
        start(forbid, "pidfd_getfd", "./service", "steps");
        assertThat(attachBriefly(forbid, "pidfd_getfd", LAUNCHER).err()).contains("detached");
        assertThat(Profiled.samples(folder)).isPositive();
        expectUnharmed();
    }

    @Test
    void aLibraryThatHasBeenUpgradedIsNotReadInPlaceOfTheLoadedOne() throws IOException {
        String source =
                "void %s(void) { creat(\"ready\", 0644); while (access(\"stop\", 0)) for (volatile int i = 0; i < 99999; i++); }";
        for (String name : List.of("older", "newer")) {
            Files.writeString(folder.resolve(name + ".c"), "__attribute__((constructor)) " + source.formatted(name));
            new Command(
                            folder,
                            "gcc",
                            "-g",
                            "-shared",
                            "-include",
                            "unistd.h",
                            "-include",
                            "fcntl.h",
                            name + ".c",
                            "-o",
                            name + ".so")
                    .succeed();
        }
        start("env", "LD_PRELOAD=" + folder.resolve("older.so"), "./service");
        Files.move(folder.resolve("newer.so"), folder.resolve("older.so"), StandardCopyOption.REPLACE_EXISTING);
        try (var run = attach()) {
            run.await(() -> Profiled.samples(folder) > 20);
            interrupt(run);
        }
        assertThat(Profiled.sampledNames(folder)).noneMatch(name -> name.contains("newer"));
        expectUnharmed();
    }

    @Test
    void aFilterThatKillsIsReadFirst() {
        Peers.root();
        Path forbid = Cases.compile(folder, "forbid.c");
        start(forbid, "timer_create", "./service", "steps");
        assertThat(attachBriefly(LAUNCHER).err()).contains("cannot attach", "seccomp filter");
        expectUnharmed();
    }

    @Test
    void aStaticProgramIsRefused() throws IOException {
        Files.writeString(folder.resolve("plain.c"), "int main(void) { creat(\"ready\", 0644); pause(); }");
        new Command(folder, "gcc", "-static", "-include", "unistd.h", "-include", "fcntl.h", "plain.c").succeed();
        start("./a.out");
        Command.Result result = attachBriefly(LAUNCHER);
        assertThat(result.status()).isEqualTo(1);
        assertThat(result.err()).contains("not a dynamically linked").doesNotContain("Exception");
        assertThat(service.process().isAlive()).isTrue();
    }

    @Test
    void aJvmGetsEachRunsOwnPlacesAndLosesThemAgain() {
        Path jar = Product.STAGE.resolve("share/java/rocprof-sys-causal-progress.jar");
        new Command(folder, "javac", "-g", "-cp", jar, "-d", ".", SOURCES.resolve("Service.java")).succeed();
        start(
                "java",
                "-XX:+DisableAttachMechanism",
                "-Xlog:redefine+class+load:file=changes",
                "-cp",
                jar + ":.",
                "Service");
        profileUntilVisited(0, "Service.step", "--progress", "Service.step");
        assertThat(visitedPoints(0)).containsOnly("Service.step", "mark");
        profileUntilVisited(1, "Service.round", "--progress", "Service.round");
        assertThat(visitedPoints(1)).containsOnly("Service.round", "mark");
        assertThat(hasSampled("Service.java", "step")).isTrue();
        Profiled.waitUntil("the class", () -> read(folder.resolve("changes")).contains("name=Service, count=4"));
        expectUnharmed();
    }
}
