package causal.analysis.commands;

import static causal.analysis.commands.Invocation.report;
import static org.assertj.core.api.Assertions.assertThat;

import causal.analysis.formats.terminal.Summary;
import causal.core.Location;
import causal.core.Profile;
import causal.core.Stack;
import causal.core.format.Profiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TerminalReportTest {
    @TempDir
    Path folder;

    private final Recording recording = Recording.ofFourLines("/src/app.c");

    @Test
    void ranksByGainNotByHeatAndSaysEachShape() throws IOException {
        Invocation result = report(recording.writeTo(folder));

        assertThat(result.prose())
                .containsSubsequence(
                        "./app --fast",
                        "Throughput at \"frame\": 10,000 visits a second",
                        "Optimise app.c:12.",
                        "1 app.c:12",
                        "8.0 % solve(grid); [cold but critical] in step() 10,000 → 12,500 visits a second. Keeps paying",
                        "2 app.c:14",
                        "Pays until it is",
                        "3 app.c:15",
                        "60.0 % polish(spare); [hot but worthless] in step() Worth nothing",
                        "4 app.c:30",
                        "Makes things worse")
                .containsPattern("app.c:12 \\+(19|20)\\.\\d % 1\\d\\.\\d to 2\\d\\.\\d ▂[▂-▇]{7}[▇█]█");
        assertThat(result.out()).doesNotContain("\u001B", " \n");
    }

    @Test
    void listsCallSitesUnderTheirLocationWithoutARank() throws IOException {
        Location site = Location.line("/src/app.c", 12).calledFrom(recording.caller);
        recording.lines.add(new Recording.Line(site, "", 0.08, speedup -> 0.4 * speedup, Stack.Activity.RUNNING));

        assertThat(report(recording.writeTo(folder)).prose())
                .containsSubsequence("1 app.c:12", "└ from main.c:7 +", "2 app.c:14");
    }

    @Test
    void neverHidesAWaitForADeviceOrAHotLine() throws IOException {
        recording.lines.add(new Recording.Line(
                Location.line("/src/gpu.c", 5), "sync();", 0.01, speedup -> 0, Stack.Activity.DEVICE));

        assertThat(report("--top", 1, recording.writeTo(folder)).prose())
                .contains("gpu.c:5", "waits for a device", "Called from main.c:7", "app.c:15", "app.c:30");
    }

    @Test
    void saysThatALineWaitsAndPutsCaveatsBesideItsFigure() throws IOException {
        recording.lines.set(
                0,
                new Recording.Line(
                        Location.line("/src/io.c", 5),
                        "fsync(fd);",
                        0.08,
                        speedup -> 0.4 * speedup,
                        Stack.Activity.WAITING));
        recording.lostSamples = 50;

        assertThat(report(recording.writeTo(folder)).prose())
                .containsSubsequence("1 io.c:5", "[waits]", "It waits rather than computes", "! ", "2 app.c:14");
    }

    @Test
    void showsPercentilesBesideTheMeanLatency() throws IOException {
        recording.withLatency = true;
        Path journal = recording.writeTo(folder);

        assertThat(report(journal).prose()).contains("Other progress points, to choose with -p: request.");
        assertThat(report("-p", "req", journal).prose())
                .containsSubsequence(
                        "Mean latency at \"request\": 200 µs; median latency",
                        "200 → 160 µs. That is a gain of",
                        "└ median latency +",
                        "└ p99 latency +");
    }

    @Test
    void countsColdLinesWithoutAFigureInsteadOfListingThem() throws IOException {
        Path journal =
                recording.line("/src/app.c", 40, "", 0.00001, speedup -> 0).writeTo(folder);

        assertThat(report(journal).out()).contains("Not shown: 1 more location").doesNotContain("app.c:40");
        assertThat(report("--top", 0, journal).out()).contains("app.c:40");
    }

    @Test
    void tellsTwoFilesOfOneNameApart() throws IOException {
        recording
                .line("/src/net/util.c", 1, "", 0.01, speedup -> 0)
                .line("/src/disk/util.c", 1, "", 0.01, speedup -> 0);

        assertThat(report(recording.writeTo(folder)).out()).contains(" net/util.c:1", " disk/util.c:1", " app.c:12");
    }

    @Test
    void saysWhyThereAreNoExperimentsAndWhereTheTimeWent() throws IOException {
        recording.rounds = 0;
        recording.notes.add("No progress point was reached.");
        Path journal = recording.writeTo(folder);

        assertThat(report(journal).prose())
                .containsSubsequence(
                        "no usable experiments", "No progress point was reached.", "60.0 % app.c:15 polish(spare);");
        assertThat(Summary.topFindings(Profiles.read(List.of(journal)), 1, false))
                .contains("app.c:15")
                .doesNotContain("app.c:14");
        assertThat(Summary.topFindings(Profile.EMPTY, 3, true)).isEmpty();
    }

    @Test
    void summaryGivesTheFirstFindingsAndColourChangesNoText() throws IOException {
        Profile read = Profiles.read(List.of(recording.writeTo(folder)));
        var ranks = Map.of(Location.line("/src/app.c", 12), List.of(0, 1, 2, 5));
        Profile profile = new Profile(read.runs(), read.locations(), List.of(), Set.of("frame"), ranks);

        String plain = Summary.topFindings(profile, 2, false);
        String coloured = Summary.topFindings(profile, 2, true);

        assertThat(plain)
                .contains("app.c:12", "app.c:14", "on ranks 0-2, 5", "(automatic)")
                .doesNotContain("app.c:15");
        assertThat(coloured).contains("\u001B[32m");
        assertThat(coloured.replaceAll("\u001B\\[\\d+m", "")).isEqualTo(plain);
    }

    @Test
    void leavesOutOlderBuildsAndSaysSo() throws IOException {
        recording.writeTo(folder);
        var rebuilt = Recording.ofFourLines("/src/new.c");
        rebuilt.build = "second";
        rebuilt.startSecond = 100;
        rebuilt.writeTo(folder);

        assertThat(report(folder).prose())
                .contains("new.c:12", "another build was left out")
                .doesNotContain("app.c");
        assertThat(report("--format", "csv", folder).err()).contains("another build was left out");
        assertThat(report("--all-builds", folder).out()).contains("new.c:12", "app.c:12");
    }
}
