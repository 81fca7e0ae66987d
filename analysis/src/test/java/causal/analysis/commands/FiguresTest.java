package causal.analysis.commands;

import static causal.analysis.commands.Invocation.report;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Figures that cannot be misread. */
class FiguresTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"text", "markdown", "svg"})
    void everyFormatSaysWhatARateAndALatencyWouldBecome(String format) throws IOException {
        var recording = Recording.ofFourLines("/src/app.c");
        recording.withLatency = true;
        recording.writeTo(folder);
        assertThat(report("--format", format, folder).prose())
                .containsPattern("10,000 → 12,[456]00 visits a second")
                .contains("time per visit")
                .doesNotContain("speed up by");
        assertThat(report("--format", format, "--measure", "mean_latency", folder)
                        .prose())
                .containsPattern("200 → 1(59|6[01]) µs");
    }

    @Test
    void foldedStacksByGainAddUpToTheLinesGains() throws IOException {
        Recording.ofFourLines("/src/app.c").writeTo(folder);
        assertThat(report("--format", "folded", "--weight", "gain", folder)
                        .out()
                        .lines())
                .satisfiesExactly(
                        line -> assertThat(line).matches("main;step\\(\\);app.c:12 (19|20)\\d{4}"),
                        line -> assertThat(line).matches("main;step\\(\\);app.c:14 [56]\\d{4}"));
        assertThat(Invocation.of(new ReportCommand(), "--weight", "gain", folder)
                        .err())
                .contains("--format folded");
    }

    /** As in a contended server: a speedup brings rare, very long stalls. */
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6})
    void aLossHasAnIntervalBelowZeroAndACurveThatPromisesNothing(int seed) throws IOException {
        var random = new Random(seed);
        var profile = new StringBuilder("startup\ttime=1\n");
        for (int i = 0; i < 600; i++) {
            int speedup = i % 3 == 0 ? 0 : 5 + 5 * random.nextInt(20);
            double slowing = 1 + speedup / 300.0 + (speedup > 0 && random.nextInt(40) == 0 ? 60 : 0);
            profile.append("experiment\tselected=a.c:1\tspeedup=%s\tduration=%d\tselected-samples=9\n"
                            .formatted(speedup / 100.0, Math.round(1e8 * slowing * (1 + random.nextDouble() / 10))))
                    .append("throughput-point\tname=p\tdelta=1000\n");
        }
        Map<String, String> json = report("--format", "json", Files.writeString(folder.resolve("p.coz"), profile))
                .json();
        assertThat(json.get("/rankings/0/findings/0/shape")).isEqualTo("makes_worse");
        assertThat(Double.valueOf(json.get("/rankings/0/findings/0/gain_high"))).isNegative();
        for (int step = 1; step <= 20; step++)
            assertThat(Double.valueOf(json.get("/rankings/0/findings/0/fit/gain/" + step)))
                    .isNotPositive();
        assertThat(Double.valueOf(json.get("/rankings/0/findings/0/fit/gain/0")))
                .isCloseTo(0, within(0.0));
    }

    @ParameterizedTest
    @CsvSource({
        "runtime\ttime=9, has no line information",
        "samples\tlocation=a.c:1\tcount=5, took samples but finished no experiment",
        "experiment\tselected=a.c:1\tspeedup=0.5\tduration=9\tselected-samples=9, never reached a progress point"
    })
    void anotherToolsEmptyProfileGetsItsLikelyCauseAndARemedy(String record, String cause) throws IOException {
        Path profile = Files.writeString(folder.resolve("p.coz"), "startup\ttime=1\n" + (record + "\n").repeat(2));
        assertThat(report(profile).prose()).contains(cause, "profile it with rocprof-sys-causal");
    }
}
