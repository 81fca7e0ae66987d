package causal.core.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LimitScanTest {
    private static final int BATCH = 100_000;

    private final LimitScan scan = new LimitScan();

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            COZ_TEXT | location=a.c:
            AMD_JSON | "func": "f
            JOURNAL  | "type":"name","text":"f
            """)
    void refusesTooManyNames(Format format, String start) {
        assertThatThrownBy(() -> {
                    for (int first = 0; first <= Limits.DISTINCT_NAMES; first += BATCH)
                        add(names(start, first), format);
                })
                .hasMessageContaining("distinct names");
    }

    @Test
    void countsARepeatedNameOnce() throws IOException {
        String repeated = names("name=", 0);
        for (int seen = 0; seen <= Limits.DISTINCT_NAMES; seen += BATCH) add(repeated, Format.COZ_TEXT);
    }

    @Test
    void refusesTheFirstExperimentPastTheLimit() throws IOException {
        String batch = "experiment\t\n".repeat(BATCH);
        for (int seen = 0; seen < Limits.EXPERIMENTS; seen += BATCH) add(batch, Format.COZ_TEXT);
        assertThatThrownBy(() -> add("experiment\t\n", Format.COZ_TEXT)).hasMessageContaining("experiments");
    }

    private static String names(String start, int first) {
        var text = new StringBuilder();
        for (int i = first; i < first + BATCH; i++) text.append(start).append(i).append('\n');
        return text.toString();
    }

    private void add(String text, Format format) throws IOException {
        scan.add(new ByteArrayInputStream(text.getBytes(UTF_8)), format);
    }
}
