package causal.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Awkward but legitimate programs behave as they do alone, and are still profiled. */
class HarmlessTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({
        "handles_sigurg, perf",
        "blocks_sigurg, timer",
        "reads_all_signals_from_a_descriptor, perf",
        "waits_are_not_interrupted, perf",
        "jumps_out_of_a_blocked_call, perf",
        "has_a_signal_stack_with_room_for_one_signal, perf",
        "asks_for_a_signal_stack_that_it_lacks, perf",
        "jumps_off_its_signal_stack, timer",
        "changes_its_mask_behind_libc, perf",
        "resets_every_handler_behind_libc, timer",
        "sets_its_user_in_every_thread, perf",
        "locks_its_memory_within_a_limit, timer",
        "forbids_calls_that_it_never_makes, perf",
        "starts_a_program_under_a_filter, perf",
        "runs_a_coroutine_on_a_tiny_stack, perf",
        "cancels_blocked_threads, timer",
        "churns_c11_threads, perf",
        "runs_5000_threads_with_no_descriptors_or_lockable_memory, perf",
        "passes_seven_arguments, perf",
        "keeps_errno, perf",
        "forks_beside_a_thread, perf",
        "execs_with_sigurg_blocked_and_ignored, timer",
        "closes_every_descriptor, perf",
        "serves_from_forked_workers, perf"
    })
    void aProgramThat(String name, String backend) {
        List<String> flags = backend.equals("timer") ? List.of("-b", "timer") : List.of();
        try (var run = new Profiled(
                folder, new Command(folder, Product.LAUNCHER, flags, "-s", "50", "--", Cases.PROGRAM, name))) {
            assertThat(run.await(3, Profiled.SPED_UP).succeed().out()).isEqualTo("finished\n");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "has_no_room_for_timers, some threads were not sampled",
        "allows_only_its_own_calls, seccomp filter",
        "enters_strict_mode, seccomp filter",
        "makes_too_many_points, over 1024 progress points",
        "has_more_processes_than_the_table_holds, some processes could not be followed"
    })
    @Tag("slow")
    void aLimitIsReportedAndNotFatal(String name, String note) {
        assertThat(Profiled.briefly(folder, "--", Cases.PROGRAM, name).err()).contains(note);
        assertThat(Profiled.profile(folder).runs().get(0).notes()).anyMatch(text -> text.contains(note));
    }

    /** These meet a sample in a narrow moment, so they need many. */
    @ParameterizedTest
    @ValueSource(strings = {"stops_its_threads_with_signals", "fills_the_queue_of_signals"})
    @Tag("slow")
    void overManySamplesAProgramThat(String name) {
        try (var run = new Profiled(folder, "--", Cases.PROGRAM, name)) {
            assertThat(run.await(() -> Profiled.samples(folder) > 1000)
                            .succeed()
                            .out())
                    .isEqualTo("finished\n");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"waits_on_a_ring_through_libc", "waits_on_a_ring_by_its_own_instructions"})
    void noWaitEndsEarlyInAProgramThat(String name) {
        awaitRingSamples(Cases.PROGRAM, name);
    }

    @Test
    void noWaitEndsEarlyInLiburing() {
        Peers.file("/usr/include/liburing.h", "liburing-dev");
        awaitRingSamples(Cases.compile(folder, "liburing_waits.c", "-luring"));
    }

    private void awaitRingSamples(Object... command) {
        assumeTrue(new Command(folder, Cases.PROGRAM, "can_make_a_ring").run().status() == 0, "io_uring is turned off");
        try (var run = new Profiled(folder, "--", List.of(command))) {
            run.await(() -> Profiled.samples(folder) > 50).succeed();
        }
    }

    @Test
    void pointsAreSeenThroughAmdsOwnLibraryAndLabelsByTheirText() throws Exception {
        Files.writeString(folder.resolve("amd.c"), "int rocprofsys_user_progress(const char *label) { return 1; }");
        Files.writeString(folder.resolve("app.c"), """
                int rocprofsys_user_progress(const char *), access(const char *, int);
                char label[] = "a";
                int main(void) {
                    for (; access("stop", 0); label[0] ^= 3) {
                        for (volatile int i = 0; i < 99999; i++) {}
                        if (rocprofsys_user_progress(label) || rocprofsys_user_progress("literal")) return 1;
                    }
                }
                """);
        new Command(folder, "gcc", "-shared", "-fPIC", "amd.c", "-o", "libamd.so").succeed();
        new Command(folder, "gcc", "-g", "app.c", "./libamd.so", "-Wl,-z,now", "-o", "app").succeed();
        Profiled.briefly(folder, "--", "./app");
        assertThat(Profiled.experiments(folder)
                        .flatMap(each -> each.throughputs().stream())
                        .map(each -> each.point()))
                .containsOnly("a", "b", "literal");
    }

    @Test
    void timersTakeOverWherePerfIsDenied() {
        List<Object> denied = List.of(Cases.PROGRAM, "without_perf", Product.LAUNCHER);
        try (var run = new Profiled(folder, new Command(folder, denied, "--", Cases.PROGRAM, "plain"))) {
            assertThat(run.await(1, Profiled.SPED_UP).succeed().err()).contains("perf events are not available");
        }
        assertThat(Profiled.profile(folder).runs().get(0).info().sampler()).isEqualTo("timer");

        Command.Result refused = new Command(folder, denied, "-b", "perf", "--", "echo", "ran").run();
        assertThat(refused.status()).isEqualTo(1);
        assertThat(refused.out()).isEmpty();
        assertThat(refused.err()).contains("Permission denied", "-b timer");
    }

    @Test
    void timersTakeOverWherePerfOpensButNeverFires() {
        List<Object> silent = List.of(Cases.PROGRAM, "with_silent_perf", Product.LAUNCHER);
        try (var run = new Profiled(folder, new Command(folder, silent, "--", Cases.PROGRAM, "plain"))) {
            assertThat(run.await(12, Profiled.SPED_UP).succeed().err()).contains("opened but never fired");
        }
    }

    @Test
    void aGoProgramWithoutCgoRunsAndIsExplained() throws Exception {
        Files.writeString(folder.resolve("main.go"), "package main\nfunc main() { println(6 * 7) }\n");
        new Command(folder, Peers.command("go", "golang-go"), "build", "-o", "answer", "main.go")
                .env("CGO_ENABLED", 0)
                .env("GOCACHE", folder.resolve("cache"))
                .env("GOPATH", folder.resolve("modules"))
                .succeed();
        assertThat(new Command(folder, Product.LAUNCHER, "--", "./answer")
                        .succeed()
                        .err())
                .contains("42\n", "no experiments ran", "linked statically");
    }

    @Test
    void aDaemonIsProfiledAfterTheLauncherHasReturned() throws Exception {
        try (var run = new Profiled(folder, "--", Cases.PROGRAM, "becomes_a_daemon")) {
            assertThat(run.launcher().waitFor()).isZero();
            Profiled.waitUntil(
                    "experiments",
                    () -> Profiled.experiments(folder).filter(Profiled.SPED_UP).count() > 3);
            assertThat(run.stop().err()).contains("left processes running");
        }
        Path coz = folder.resolve("causal/experiments.coz");
        long written = Files.size(coz);
        Profiled.waitUntil("the last export", () -> coz.toFile().length() > written);
    }

    @Test
    void pluginsThatTakeTurnsAtOneAddressKeepTheirOwnNames() {
        for (String name : List.of("odd", "even")) {
            Path library = Cases.PROGRAM.resolveSibling("lib" + name + ".so");
            new Command(
                            folder,
                            "gcc",
                            "-g",
                            "-shared",
                            "-fPIC",
                            "-DNAME=" + name,
                            Product.PROGRAMS.resolve("plugin.c"),
                            "-o",
                            library)
                    .succeed();
        }
        try (var run = new Profiled(folder, "-m", "function", "--", Cases.PROGRAM, "reloads_plugins")) {
            run.await(
                            1,
                            Profiled.SPED_UP.and(
                                    experiment -> experiment.location().name().matches("odd|even")))
                    .succeed();
        }
        assertThat(Profiled.sampledNames(folder)).contains("odd", "even");
    }

    @ParameterizedTest
    @ValueSource(strings = {"-fsanitize=address", "-pg"})
    void anInstrumentedBuildIsProfiled(String flag) {
        Path program = Cases.build("instrumented", "gcc", flag);
        assertThat(Profiled.briefly(folder, "--", program, "allocates").out()).isEqualTo("finished\n");
    }

    @ParameterizedTest
    @CsvSource({"libjemalloc.so.2, libjemalloc2", "libtcmalloc_minimal.so.4, libtcmalloc-minimal4"})
    @Tag("slow")
    void anAllocatorWorksLinkedOrPreloaded(String library, String debianPackage) throws Exception {
        String path = new Command(folder, "gcc", "-print-file-name=" + library)
                .succeed()
                .out()
                .strip();
        Peers.file(path, debianPackage);
        Profiled.briefly(
                Files.createDirectory(folder.resolve("linked")),
                "--",
                Cases.build("linked", "gcc", "-Wl,--no-as-needed", path),
                "allocates");

        String script = "grep -q " + library.substring(0, 10) + " /proc/$$/maps && exec \"$0\" allocates";
        Command preloaded =
                new Command(folder, Product.LAUNCHER, "--", "sh", "-c", script, Cases.PROGRAM).env("LD_PRELOAD", path);
        try (var run = new Profiled(folder, preloaded)) {
            assertThat(run.await(1, Profiled.SPED_UP).succeed().out()).isEqualTo("finished\n");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "gcc, gcc, -static, linked statically",
        "musl-gcc, musl-tools, -O1, musl",
        "gcc, gcc, -O1, set-uid",
        "clang, clang, -m32, 32-bit"
    })
    void whatCannotBeProfiledRunsAndIsExplained(String compiler, String debianPackage, String flag, String cause)
            throws Exception {
        if (flag.equals("-m32")) Peers.file("/usr/lib32/crt1.o", "libc6-dev-i386");
        Files.writeString(folder.resolve("three.c"), "int main(void) { return 3; }");
        new Command(folder, Peers.command(compiler, debianPackage), flag, "three.c", "-o", "three").succeed();
        if (cause.equals("set-uid")) {
            Peers.root();
            new Command(folder, "sh", "-c", "chown nobody three && chmod u+s three").succeed();
        }
        Command.Result result = new Command(folder, Product.LAUNCHER, "--", "./three").run();
        assertThat(result.status()).isEqualTo(3);
        assertThat(result.err()).contains("no experiments ran", cause).doesNotContain("ld.so");
        assertThat(new Command(folder, Product.LAUNCHER, "--", "sh", "-c", "./three; exit $?")
                        .run()
                        .status())
                .isEqualTo(3);
    }
}
