package causal.system;

import static org.assertj.core.api.Assertions.assertThat;

import causal.core.Experiment;
import causal.core.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The launcher stands in for the program, keeps what was measured, and explains what went wrong. */
class LauncherTest {
    @TempDir
    Path folder;

    private Command.Result launch(Object... words) {
        return new Command(folder, Product.LAUNCHER, List.of(words)).run();
    }

    private void signal(String name, Object target) {
        new Command(folder, "bash", "-c", "kill -s " + name + " -- " + target).succeed();
    }

    @Test
    void theProgramInheritsEverythingUnchanged() {
        String script = "trap '' PIPE CHLD URG; ulimit -Sn 300; exec 7</dev/null 1000>&-; printf 'in\\r\\n\\377' |"
                + " env --block-signal=WINCH \"$@\" prints_its_inheritance '' 'a b' --help -- @f $'\\377\\303\\251' 2>&-";
        Command.Result plain = new Command(folder, "bash", "-c", script, "bash", Cases.PROGRAM).succeed();
        Command.Result profiled = new Command(
                        folder, "bash", "-c", script, "bash", Product.LAUNCHER, "--", Cases.PROGRAM)
                .env("JAVA_TOOL_OPTIONS", "-XX:+NoSuchOption")
                .succeed();
        assertThat(plain.out()).contains("ffc3a9.", "open 7", "files 300");
        assertThat(profiled.out()).isEqualTo(plain.out());
    }

    @ParameterizedTest
    @CsvSource({"exits_with_7, 7", "dies_of_sigkill, 137"})
    void endsAsTheProgramDidAndWritesTheExports(String name, int status) {
        try (var run = new Profiled(folder, "--", Cases.PROGRAM, name)) {
            Command.Result result = run.await(1, Profiled.SPED_UP).stop();
            assertThat(result.status()).isEqualTo(status);
            assertThat(result.err())
                    .containsSubsequence(
                            "Starting causal experiment #1",
                            "causal/experiments.json",
                            "causal/experiments.coz",
                            "rocprof-sys-causal-report")
                    .doesNotContain("\u001b", "WARNING");
        }
        assertThat(folder.resolve("causal/experiments.coz")).content().contains("experiment\tselected=");
        assertThat(folder.resolve("causal/experiments.json")).content().contains("virtual_speedup");
    }

    @Test
    void aProgramThatCannotStartGivesTheShellsStatus() throws Exception {
        Files.writeString(folder.resolve("plain"), "");
        assertThat(launch("--", "./missing"))
                .matches(result -> result.status() == 127 && result.err().contains("No such file"));
        assertThat(launch("--", "./plain"))
                .matches(result -> result.status() == 126 && result.err().contains("Permission denied"));
    }

    @Test
    void aFailureInARunListIsKept() {
        Command.Result result =
                launch("-n", "2", "--", "sh", "-c", "echo ran; mkdir once 2>/dev/null && exit 200; exit 0");
        assertThat(result.out()).isEqualTo("ran\nran\n");
        assertThat(result.status()).isEqualTo(200);
    }

    @Test
    void aSignalArrivesOnceWhetherSentToTheLauncherOrToItsGroup() {
        Command command = new Command(folder, "setsid", Product.LAUNCHER, "--", Cases.PROGRAM, "counts_signals");
        try (var run = new Profiled(folder, command)) {
            run.await(1, Profiled.SPED_UP);
            signal("RTMIN", -run.launcher().pid());
            signal("RTMIN", run.launcher().pid());
            long seen = Profiled.experiments(folder).count();
            assertThat(run.await((int) seen + 4, any -> true).succeed().out()).startsWith("2 received");
        }
    }

    @Test
    void terminationEndsTheRunListAndKeepsTheData() throws Exception {
        try (var run = new Profiled(folder, "-n", "3", "--", Cases.PROGRAM, "plain")) {
            run.await(1, Profiled.SPED_UP).launcher().destroy();
            assertThat(run.launcher().waitFor()).isEqualTo(143);
        }
        assertThat(Profiled.profile(folder).runs()).hasSize(1);
        assertThat(folder.resolve("causal/experiments.coz")).content().contains("throughput-point");
    }

    @ParameterizedTest
    @CsvSource({"KILL", "STOP"})
    void theProgramOutlivesTheDriverAndIsPausedNoMore(String signal) throws Exception {
        // At 100 %, the thread that watches its clock can end only when the pauses do.
        String line = Cases.scope("waits.c", "holds up the other thread");
        try (var run =
                new Profiled(folder, "-S", line, "-s", "100", "--", Cases.PROGRAM, "reads_its_processor_clock")) {
            run.await(1, Profiled.SPED_UP);
            List<ProcessHandle> family = run.launcher().descendants().toList();
            ProcessHandle driver = named(family, "java");
            ProcessHandle program = named(family, "cases");
            signal(signal, driver.pid());
            assertThat(hasEnded(program)).isFalse();
            Files.writeString(folder.resolve("stop"), "");
            Profiled.waitUntil("the program's end", () -> hasEnded(program));
            if (signal.equals("STOP")) signal("CONT", driver.pid());
            assertThat(run.stop().out()).endsWith("finished\n");
            assertThat(Files.readAllLines(Path.of("/proc/sysvipc/shm")))
                    .noneMatch(row -> row.contains(" " + driver.pid() + " "));
        }
        assertThat(Profiled.experiments(folder)).anyMatch(Profiled.SPED_UP);
    }

    @Test
    void killingTheLauncherEndsTheProgramAndKeepsTheExperiments() {
        try (var run = new Profiled(folder, "--", Cases.PROGRAM, "plain")) {
            List<ProcessHandle> family =
                    run.await(1, Profiled.SPED_UP).launcher().descendants().toList();
            signal("KILL", run.launcher().pid());
            Profiled.waitUntil("the end of them all", () -> family.stream().allMatch(LauncherTest::hasEnded));
        }
        assertThat(Profiled.experiments(folder)).anyMatch(Profiled.SPED_UP);
        assertThat(folder.resolve("causal/experiments.coz")).content().contains("throughput-point");
    }

    @ParameterizedTest
    @CsvSource({
        "kill -INT $$, 2, SIGINT",
        "kill -SEGV $$, 11, SIGSEGV",
        "kill -SYS $$, 31, seccomp",
        "exit 139, 35584, no experiments"
    })
    void theParentSeesTheProgramsEndAndNoSecondCore(String script, String waitStatus, String words) {
        String parent = """
                import os, resource, signal, sys
                resource.setrlimit(resource.RLIMIT_CORE, resource.getrlimit(resource.RLIMIT_CORE)[1:] * 2)
                print(os.waitpid(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, setsigdef=[signal.SIGINT]), 0)[1])
                """;
        Command.Result result = new Command(
                        folder,
                        Peers.command("python3", "python3"),
                        "-c",
                        parent,
                        Product.LAUNCHER,
                        "--",
                        "sh",
                        "-c",
                        "ulimit -c 0; " + script)
                .succeed();
        assertThat(result.out().strip()).isEqualTo(waitStatus);
        assertThat(result.err()).contains(words);
    }

    private static ProcessHandle named(List<ProcessHandle> processes, String name) {
        return processes.stream()
                .filter(each -> each.info().command().orElse("").endsWith("/" + name))
                .findFirst()
                .orElseThrow();
    }

    /** A zombie has no command. */
    private static boolean hasEnded(ProcessHandle process) {
        return process.info().command().isEmpty();
    }

    @Test
    void theSharedMemoryIsPrivateAndAlreadyRemoved() {
        String script = "grep \"^ *0 *${ROCPROFSYS_CAUSAL_REGION#*:} \" /proc/sysvipc/shm";
        assertThat(launch("--", "sh", "-c", script).out().strip().split(" +", -1)[2])
                .isEqualTo("1600");
    }

    @Test
    void neitherSideNeedsDevShm() throws Exception {
        try (var run = new Profiled(folder, "--", Cases.PROGRAM, "plain")) {
            List<ProcessHandle> family =
                    run.await(1, Profiled.SPED_UP).launcher().descendants().toList();
            for (String name : List.of("java", "cases")) {
                assertThat(Files.readString(
                                Path.of("/proc/" + named(family, name).pid(), "maps")))
                        .contains("/SYSV")
                        .doesNotContain(" /dev/shm/");
            }
            run.succeed();
        }
    }

    @Test
    void twoLaunchersShareAFolder() {
        try (var first = new Profiled(folder, "--", Cases.PROGRAM, "plain");
                var second = new Profiled(folder, "--", Cases.PROGRAM, "plain")) {
            first.await(() -> Profiled.profile(folder).runs().stream()
                            .filter(run -> !run.experiments().isEmpty())
                            .count()
                    == 2);
            first.succeed();
            second.succeed();
        }
        assertThat(Profiled.profile(folder).notes()).isEmpty();
        long exported = Profiled.experiments(folder)
                .filter(experiment -> !experiment.isControl()
                        && !experiment.location().isCallSite()
                        && !experiment.location().isWide())
                .count();
        assertThat(new Command(folder, "grep", "-c", "^experiment", "causal/experiments.coz")
                        .succeed()
                        .out()
                        .strip())
                .asLong()
                .isGreaterThanOrEqualTo(exported);
    }

    @Test
    void aFullDiskLosesOnlyWhatComesAfter() throws IOException {
        List<Experiment> before;
        try (var run = new Profiled(folder, "--", Cases.PROGRAM, "plain")) {
            run.await(1, experiment -> true);
            before = Profiled.experiments(folder).toList();
            long limit = Files.size(folder.resolve("causal/experiments.jsonl")) + 100;
            for (ProcessHandle child : run.launcher().children().toList()) {
                new Command(folder, "prlimit", "--pid", child.pid(), "--fsize=" + limit).succeed();
            }
            Profiled.waitUntil("the complaint", () -> run.errorsSoFar().contains("cannot write to"));
            assertThat(run.succeed().out()).isEqualTo("finished\n");
        }
        assertThat(Profiled.experiments(folder)).containsAll(before);
    }

    @Test
    void bothCommandsWorkInTwoGigabytesOfAddressSpace() {
        List<String> limited = List.of("bash", "-c", "ulimit -v 2097152; exec \"$@\"", "bash");
        try (var run =
                new Profiled(folder, new Command(folder, limited, Product.LAUNCHER, "--", Cases.PROGRAM, "plain"))) {
            run.await(1, Profiled.SPED_UP).succeed();
        }
        assertThat(new Command(folder, limited, Product.REPORT, folder)
                        .succeed()
                        .out())
                .contains("step");
    }

    @Test
    void anUnwritableFolderIsReportedBeforeTheProgramStarts() {
        Command.Result result = new Command(folder, Product.LAUNCHER, "--", "echo", "ran")
                .env("ROCPROFSYS_OUTPUT_PATH", "/proc/none")
                .run();
        assertThat(result.status()).isEqualTo(1);
        assertThat(result.out()).isEmpty();
        assertThat(result.err()).contains("cannot write to /proc/none", "ROCPROFSYS_OUTPUT_PATH");
    }

    @Test
    void aRebuiltProgramIsAnotherBuildAndAWrapperIsNot() throws Exception {
        Path other = Cases.build("rebuilt", "gcc", "-fno-inline");
        List<List<Object>> commands = List.of(List.of(Cases.PROGRAM), List.of("env", Cases.PROGRAM), List.of(other));
        for (int i = 0; i < commands.size(); i++) {
            int runs = i + 1;
            Files.deleteIfExists(folder.resolve("stop"));
            try (var run =
                    new Profiled(folder, new Command(folder, Product.LAUNCHER, "--", commands.get(i), "plain"))) {
                run.await(() -> Profiled.profile(folder).runs().size() == runs).succeed();
            }
        }
        List<String> builds = Profiled.profile(folder).runs().stream()
                .map(Run::info)
                .map(info -> info.build())
                .toList();
        assertThat(builds.get(0)).isEqualTo(builds.get(1)).isNotEqualTo(builds.get(2));
    }

    @Test
    @Tag("slow")
    void aRunWithoutExperimentsSaysWhy() throws Exception {
        assertThat(launch("--", "sh", "-c", "exit 4"))
                .matches(result -> result.status() == 4 && result.err().contains("has no progress point"));
        assertThat(launch("--", Cases.PROGRAM, "prints_its_inheritance").err())
                .contains("reached no progress point", "--end-to-end");

        Path stripped = Cases.build("stripped", "gcc", "-s");
        String briefly = Cases.PLAIN_FOR_A_WHILE;
        assertThat(launch("-B", "stripped", "--", "sh", "-c", briefly, stripped).err())
                .contains("no experiments ran", "symbols");
        Command.Result typo = launch("-S", "mian.c", "--", "sh", "-c", briefly, Cases.PROGRAM);
        assertThat(typo.err()).contains("nothing is in scope", "main.c");
        assertThat(typo.status()).isEqualTo(1);
        Command.Result idle = launch("-S", "waits.c", "--", "sh", "-c", briefly, Cases.PROGRAM);
        assertThat(idle.err()).contains("nothing in scope was sampled");
        assertThat(idle.status()).isZero();
        assertThat(launch("--", Cases.PROGRAM, "plain").err()).contains("too short");
    }

    @Test
    void anOrdinaryUserRunsACopyThroughALink() throws Exception {
        Peers.root();
        Path copy = folder.resolve("a copy");
        new Command(folder, "cp", "-r", Product.STAGE, copy).succeed();
        Files.createSymbolicLink(folder.resolve("link"), copy.resolve("bin/rocprof-sys-causal"));
        Files.copy(Cases.PROGRAM, folder.resolve("cases"));
        new Command(folder, "chmod", "777", ".").succeed();
        Command command = new Command(
                folder,
                "setpriv",
                "--reuid=65534",
                "--regid=65534",
                "--clear-groups",
                "./link",
                "--",
                "./cases",
                "plain");
        try (var run = new Profiled(folder, command)) {
            assertThat(run.await(1, Profiled.SPED_UP).succeed().err()).doesNotContain("ld.so");
        }
    }

    @Test
    void jobControlAndTheStatusLineWorkOnATerminal() {
        Command.Result result = new Command(
                        folder,
                        Peers.command("python3", "python3"),
                        Product.PROGRAMS.resolve("terminal.py"),
                        Product.LAUNCHER,
                        Cases.PROGRAM)
                .succeed();
        assertThat(result.out()).containsSubsequence("visits/s", "Stopped", "status 130", "typed text", "survived");
    }

    @Test
    @Tag("slow")
    void theSelfCheckComparesPredictionsWithRealSpeedups() {
        Command.Result result = launch("--self-check");
        List<Double> errors = Pattern.compile("(?m)^(?:serial|barrier|slack|lock) .* % +([\\d.]+)$")
                .matcher(result.out())
                .results()
                .map(row -> Double.valueOf(row.group(1)))
                .toList();
        double stolen = Double.parseDouble(result.out().replaceFirst("(?s).* ([\\d.]+) % of the time stolen.*", "$1"));

        assertThat(errors).hasSize(4).allMatch(points -> points < 15);
        // Its limit is 5 for both, and they are printed rounded.
        double worst = Math.max(stolen, Collections.max(errors));
        assertThat(result.status()).isIn(worst < 5 ? List.of(0) : worst > 5 ? List.of(1) : List.of(0, 1));
        assertThat(result.out()).contains("libdw", "sampler", result.status() == 0 ? "can be trusted" : "Do not trust");
    }
}
