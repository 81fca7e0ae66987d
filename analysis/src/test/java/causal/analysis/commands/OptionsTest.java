package causal.analysis.commands;

import static causal.analysis.commands.Invocation.report;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.re2j.Pattern;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Filters, assertions and bad input, on the report and on its aliases. */
class OptionsTest {
    @TempDir
    Path folder;

    private Path journal;

    @BeforeEach
    void writeProfile() throws IOException {
        journal = Recording.ofFourLines("/src/app.c").writeTo(folder);
    }

    @Test
    void aFilteredLocationKeepsItsRank() throws IOException {
        assertThat(report("--format", "csv", "-e", "c:14$", journal).csv())
                .extracting(row -> row.get("rank"))
                .containsExactly("2");
    }

    @Test
    void aFilterNeverTurnsTheHeadlineIntoAnotherClaim() {
        assertThat(report("-e", "c:15$", journal).prose())
                .contains("Optimise app.c:12.")
                .doesNotContain("solve(grid)");
    }

    @Test
    void speedupsMayBeFollowedByThePath() throws IOException {
        assertThat(report("--format", "json", "-s", 25, 75, journal).json())
                .containsEntry("/runs/0/experiments", "192");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            c:12 frame 50 20 2                     | 0   | passed: app.c:12
            c:12 frame 50 20 2 c:30 fr 100 -20 2   | 0   | passed: app.c:30
            c:12 frame 33 13 2                     | 0   | 33 % faster
            c:12 frame 50 20 2 c:15 frame 50 30 5  | 255 | 1 of 2 assertions failed
            c:12 nowhere 50 20 2                   | 255 | no curve
            app frame 50 0 50                      | 255 | 4 curves match
            """)
    void validatesGroupsOfFive(String groups, int status, String message) {
        Object[] words = ("--validate " + groups + " " + journal).split(" ", -1);

        Invocation result = Invocation.of(new ReportCommand(), words);

        assertThat(result.status()).isEqualTo(status);
        assertThat(result.err()).contains(message);
    }

    @ParameterizedTest
    @CsvSource({"1, 1, false, 5", "9, 16, false, 8", "4, 16, false, 9", "4, 16, true, 21"})
    void widensAToleranceAsAmdsValidatorDoes(double baseline, double deviation, boolean noisy, double widened) {
        Pattern any = Pattern.compile("");
        assertThat(new Assertion(any, any, 10, 0, 5).widened(baseline, deviation, noisy))
                .isEqualTo(widened);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            -e (                  | is not a regular expression
            -e nothing            | no location with experiments matches
            -e ((a{999}){999}){9} | regular expression
            -p nothing            | Choose among: frame (throughput)
            --measure p99_latency | has data for p99_latency
            -s 7                  | Choose among: 0 25 50 75 100
            -v a b c d e          | --validate takes
            --format pdf          | MARKDOWN
            --top=-1              | --top cannot be -1
            --format json -d NaN  | --stddev cannot be
            --format csv --open   | --open needs a file
            -o /dev/full          | No space left on device
            -o /dev/null/x.html   | Not a directory
            --compare a b         | exactly two paths
            --bogus               | --help
            """)
    void refusesBadInputWithCauseAndRemedy(String options, String message) {
        Object[] words = (options + " " + journal).split(" ", -1);

        Invocation result = Invocation.of(new ReportCommand(), words);

        assertThat(result.status()).isEqualTo(1);
        assertThat(result.out()).isEmpty();
        assertThat(result.err())
                .startsWith("rocprof-sys-causal-report: ")
                .contains(message)
                .hasLineCount(2);
    }

    @Test
    void overwritesAnOldReportButNeverAProfile() throws IOException {
        long size = Files.size(journal);
        Path json = folder.resolve("report.json");

        report("-o", json, journal);
        report("-o", json, journal);

        assertThat(Invocation.of(new ReportCommand(), "-o", journal, folder).err())
                .contains("will not overwrite");
        assertThat(journal).hasSize(size);
    }

    @Test
    void printListsPointsAndValidates() {
        Invocation result = Invocation.of(
                new PrintCommand(), "-i", journal, "-n", 0, "--samples", 70, "-v", "c:15", "frame", 50, 9, 1, "--ci");

        assertThat(result.status()).isEqualTo(255);
        assertThat(result.prose())
                .contains("60.0 % app.c:15", "20.0 % app.c:14", "deviation")
                .doesNotContain("log.c:3");
        assertThat(Invocation.of(new PrintCommand(), "-i", journal, "-m", 31).out())
                .doesNotContain("deviation");
    }

    @Test
    void plotTakesGlobsAndSearchesFolders() throws IOException {
        var other = Recording.ofFourLines("/src/deep.c");
        other.startSecond = 100;
        other.writeTo(folder.resolve("a/b"));

        assertThat(Invocation.of(new PlotCommand(), "--cli", "-w", folder + "/ca*/*.jsonl")
                        .out())
                .contains("app.c:12")
                .doesNotContain("deep.c");
        assertThat(Invocation.of(new PlotCommand(), "-c", "-r", "-w", folder).out())
                .contains("app.c:12", "deep.c:12");
    }

    @Test
    void plotsDefaultsGiveWayToItsFlags() throws IOException {
        Path file = Files.writeString(
                folder.resolve("defaults.json"),
                "\uFEFF{\"cli\": true, \"path\": \"\", \"min_points\": 3, \"speedups\": [10, 20], \"other\": {\"a\": 1}}\r\n");

        assertThat(PlotDefaults.arguments(file, Commands.of(new PlotCommand()).parseArgs("-n", "1")))
                .containsExactly("--cli=true", "--speedups", "10", "20");
    }

    @Test
    void cozPlotPrintsAndWritesJson() {
        Path json = folder.resolve("out.json");

        Invocation result = Invocation.of(new CozPlotCommand(), "-i", journal, "-t", "-v", "-j", json);

        assertThat(result.out()).contains("Optimise app.c:12", "deviation");
        assertThat(json).content().contains("\"gain_low\"");
    }
}
