package causal.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Under limits, filters and wrappers, the commands work or name what really keeps them from it. */
class TrueCauseTest {
    @TempDir
    Path folder;

    private Command limited(String limit, Object... words) {
        return new Command(folder, "bash", "-c", "ulimit " + limit + "; exec \"$@\"", "bash", List.of(words));
    }

    private Command forbidding(String call, Object... words) {
        new Command(folder, "gcc", Product.PROGRAMS.resolve("forbid.c"), "-o", "forbid").succeed();
        return new Command(folder, "./forbid", call, List.of(words));
    }

    @ParameterizedTest
    @CsvSource({"-v, 300000", "-d, 50000", "-n, 20"})
    void aLowLimitIsNamedAndTheValueAdvisedIsEnough(String flag, String value) throws IOException {
        Files.writeString(folder.resolve("p.coz"), "startup\ttime=1\n");
        for (var command : List.of(List.of(Product.LAUNCHER, "--", "true"), List.of(Product.REPORT, "p.coz"))) {
            Command.Result refusal = limited(flag + " " + value, command).run();
            assertThat(refusal.status()).isEqualTo(1);
            assertThat(refusal.err()).contains("ulimit " + flag).doesNotContain("Java 17");
            limited(flag + " " + refusal.err().replaceFirst("(?s).*Raise it to (\\d+).*", "$1"), command)
                    .succeed();
        }
    }

    @Test
    void aSoftLimitBindsOnlyTheProgram() {
        assertThat(limited("-S -v 400000", Product.LAUNCHER, "--", "sh", "-c", "ulimit -v")
                        .succeed()
                        .out())
                .isEqualTo("400000\n");
    }

    @Test
    void aLimitOnProcessesIsNamed() {
        Peers.root();
        new Command(folder, "cp", "-r", Product.STAGE, "copy").succeed();
        new Command(folder, "chmod", "777", ".").succeed();
        List<String> asOtherUser = List.of("setpriv", "--reuid=54321", "--regid=54321", "--clear-groups");
        assertThat(limited("-u 8", asOtherUser, "copy/bin/rocprof-sys-causal", "--", "true")
                        .run()
                        .err())
                .contains("ulimit -u")
                .doesNotContain("Java");
    }

    @Test
    void timersSampleWhereAFilterKillsOnPerf() {
        try (var run =
                new Profiled(folder, forbidding("perf_event_open", Product.LAUNCHER, "--", Cases.PROGRAM, "plain"))) {
            assertThat(run.await(1, Profiled.SPED_UP).succeed().err()).contains("seccomp", "timers");
        }
    }

    @Test
    void aFilterThatKillsTheDriverIsNamed() {
        assertThat(forbidding("shmget", Product.LAUNCHER, "--", "true").run().err())
                .contains("was not started", "SIGSYS", "seccomp")
                .doesNotContain("Java");
    }

    @ParameterizedTest
    @CsvSource({"unshare, -i, IPC namespace", "env, -i, environment variables"})
    void aWrapperThatHidesTheProgramIsNamed(String wrapper, String flag, String cause) {
        assumeTrue(
                new Command(folder, wrapper, flag, "/bin/true").run().status() == 0, wrapper + " is not allowed here");
        // The program must be alive at one of the driver's looks, and nothing tells when that was.
        assertThat(new Command(folder, Product.LAUNCHER, "--", wrapper, flag, "/bin/sleep", 1)
                        .succeed()
                        .err())
                .contains(cause)
                .doesNotContain("has no progress point");
    }
}
