package causal.analysis.commands;

import static causal.analysis.commands.Invocation.report;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ComparisonTest {
    @TempDir
    Path folder;

    private final Recording before = new Recording()
            .line("/src/app.c", 10, "solve(grid);", 0.6, speedup -> 0.6 * speedup)
            .line("/src/app.c", 11, "encode(frame);", 0.4, speedup -> 0.4 * speedup);

    /** The first line takes a third of its time, and the edit has moved it onto the other's number. */
    private static Recording after(String firstLine) {
        var after = new Recording()
                .line("/src/app.c", 11, firstLine, 1.0 / 3, speedup -> speedup / 3)
                .line("/src/app.c", 12, "encode(frame);", 2.0 / 3, speedup -> 2 * speedup / 3);
        after.nanosPerVisit = 60_000;
        after.build = "second";
        after.startSecond = 100;
        return after;
    }

    @ParameterizedTest
    @ValueSource(strings = {"solve(grid);", "solve_quickly(grid);"})
    void setsThePredictionForTheSpeedupAchievedBesideTheRealGain(String firstLine) throws IOException {
        Path earlier = before.writeTo(folder.resolve("before"));
        Path later = after(firstLine).writeTo(folder.resolve("after"));

        Map<String, String> json =
                report("--format", "json", "--compare", earlier, later).json();

        assertThat(40.0)
                .isBetween(Double.valueOf(json.get("/real_gain_low")), Double.valueOf(json.get("/real_gain_high")));
        assertThat(Double.valueOf(json.get("/real_gain_low"))).isGreaterThan(39);
        assertThat(Double.valueOf(json.get("/predictions/0/speedup_achieved"))).isCloseTo(66.7, within(0.1));
        assertThat(Double.valueOf(json.get("/predictions/0/predicted_gain"))).isCloseTo(40, within(1.5));
        assertThat(Double.valueOf(json.get("/predictions/1/speedup_achieved"))).isCloseTo(0, within(0.1));
    }

    @Test
    void comparesTheTwoNewestBuildsOfOneOutput() throws IOException {
        before.writeTo(folder);
        after("solve(grid);").writeTo(folder);

        assertThat(report("--compare", folder, folder).prose())
                .containsSubsequence(
                        "What was predicted app.c:10",
                        "It now takes 67 % less time",
                        "It takes about as long as before.",
                        "from 10,000 visits a second to 16,700 visits a second",
                        "a real gain",
                        "What limits now",
                        "Optimise app.c:12.");
    }

    @ParameterizedTest
    @ValueSource(strings = {"solve(grid, 2);", "return cached ? hit : miss();"})
    void aRespeltNeighbourIsNotCreditedWithTheSameSaving(String firstLine) throws IOException {
        Path earlier = before.writeTo(folder.resolve("before"));
        Recording after = after(firstLine);
        Recording.Line old = after.lines.get(1);
        after.lines.set(
                1, new Recording.Line(old.location(), "encode( frame );", old.share(), old.gain(), old.activity()));
        Map<String, String> json = report(
                        "--format", "json", "--compare", earlier, after.writeTo(folder.resolve("after")))
                .json();
        assertThat(Double.valueOf(json.get("/predictions/0/speedup_achieved"))).isCloseTo(66.7, within(0.1));
        assertThat(Double.valueOf(json.get("/predictions/1/speedup_achieved"))).isCloseTo(0, within(0.1));
    }

    @Test
    void aNeighbourThatTookHalfOfTheProcessorIsNeitherALossNorAGain() throws IOException {
        before.runningThreads = 1;
        before.busyProcessors = 0.9;
        Path quiet = before.writeTo(folder.resolve("quiet"));
        before.nanosPerVisit *= 2;
        before.busyProcessors = 0.4;
        before.otherProcessors = 0.5;
        Path busy = before.writeTo(folder.resolve("busy"));
        for (List<Path> order : List.of(List.of(quiet, busy), List.of(busy, quiet))) {
            assertThat(report("--compare", order.get(0), order.get(1)).prose())
                    .contains("no difference beyond the noise", "Other programs and the hypervisor took");
        }
    }

    @Test
    void callsNoiseNoise() throws IOException {
        Path earlier = before.writeTo(folder.resolve("before"));
        before.startSecond = 100;

        assertThat(report("--compare", earlier, before.writeTo(folder.resolve("after")))
                        .out())
                .contains("no difference beyond the noise");
    }

    @Test
    void followsAnUnnamedPointToItsNewLineButComparesNoUnrelatedPoints() throws IOException {
        before.point = "app.c:20";
        Path earlier = before.writeTo(folder.resolve("before"));
        Recording after = after("solve(grid);");
        after.point = "app.c:21";
        assertThat(report("--compare", earlier, after.writeTo(folder.resolve("moved")))
                        .out())
                .contains("a real gain");

        after.point = "other";
        assertThat(Invocation.of(new ReportCommand(), "--compare", earlier, after.writeTo(folder.resolve("other")))
                        .err())
                .contains("no progress point in common");
    }
}
