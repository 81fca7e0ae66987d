package causal.analysis.commands;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import causal.core.Location;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.commons.csv.CSVRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The hotter of two services has slack, and halving the other gains 20 %. */
class ByProcessTest {
    @TempDir
    Path folder;

    private Path journal() throws IOException {
        Recording recording = new Recording()
                .line("/src/db.c", 1, "seek();", 0.3, speedup -> 0.4 * speedup)
                .line("/src/web.c", 1, "render();", 0.7, speedup -> 0);
        recording.processes =
                Map.of(Location.line("/src/db.c", 1), "postgres", Location.line("/src/web.c", 1), "java shop.jar");
        return recording.writeTo(folder);
    }

    @Test
    void theServiceThatLimitsComesBeforeTheHotterOne() throws IOException {
        List<CSVRecord> rows = Invocation.report("--by", "process", "--format", "csv", journal())
                .csv();
        assertThat(rows).extracting(row -> row.get("location")).containsExactly("postgres", "java shop.jar");
        assertThat(Double.parseDouble(rows.get(0).get("gain"))).isCloseTo(20, within(1.0));
        assertThat(rows.get(1).get("shape")).isEqualTo("worth_nothing");
    }

    @ParameterizedTest
    @ValueSource(strings = {"text", "html", "json", "svg", "markdown"})
    void everyFormatHasARowForEach(String format) throws IOException {
        assertThat(Invocation.report("--by", "process", "--format", format, "-o", "-", journal())
                        .out())
                .contains("postgres", "java shop.jar");
    }

    @Test
    void aWhatIfTakesAProcess() throws IOException {
        assertThat(Invocation.report("--by", "process", "--what-if", "postgres=25", journal())
                        .prose())
                .containsPattern(
                        "postgres took 25 % less time: 10,000 → 11,[012]00 visits a second. That is a gain of (9\\.[5-9]|10\\.[0-5]) %");
    }

    @Test
    void aJournalThatNamesNoProcessesSaysSo() throws IOException {
        Path journal = Recording.ofFourLines("/src/app.c").writeTo(folder);
        assertThat(Invocation.report("--by", "process", journal).prose())
                .contains("does not record enough to be shown by process");
    }
}
