package causal.core.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import causal.core.Location;
import causal.core.RunInfo;
import causal.core.UserError;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EncodingTest {
    private static final String COZ =
            "experiment\tselected=größe.c:1\tspeedup=0.5\tduration=9\nthroughput-point\tname=p\tdelta=5\n";
    private static final String AMD = """
            {"rocprofsys": {"causal": {"records": [{"samples": [{"location": "größe.c:1", "count": 1}]}]}}}""";

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"UTF-16", "UTF-16LE", "UTF-16BE", "x-UTF-16LE-BOM", "ISO-8859-1"})
    void aProfileInAnotherEncodingIsToldSo(String encoding) throws IOException {
        for (String text : List.of(COZ, AMD, journal("one").replace("€", ""))) {
            Path file = Files.writeString(folder.resolve("profile.coz"), text, Charset.forName(encoding));
            assertThatThrownBy(() -> Profiles.read(List.of(file)))
                    .isInstanceOf(UserError.class)
                    .hasMessageContainingAll("not UTF-8", "iconv");
        }
    }

    @Test
    void aJournalCutInsideACharacterLosesOnlyThatRecord() throws IOException {
        String whole = journal("one");
        byte[] cut = Arrays.copyOf(whole.getBytes(UTF_8), whole.getBytes(UTF_8).length - "€\"}\n".length() - 1);
        for (String after : List.of("", "\n" + journal("two"), journal("two"))) {
            Path file = Files.write(folder.resolve("cut.jsonl"), cut);
            Files.writeString(file, after, StandardOpenOption.APPEND);
            var profile = Profiles.read(List.of(file));
            assertThat(profile.runs()).hasSize(after.isEmpty() ? 1 : 2);
            assertThat(profile.runs().get(0).notes()).containsExactly("größe");
            assertThat(profile.notes()).singleElement().asString().contains("1 record");
        }
    }

    private String journal(String id) throws IOException {
        Path file = Files.createTempFile(folder, id, ".jsonl");
        var run = new RunInfo(id, 1, List.of("app"), "", "", Location.Kind.LINE, "timer", 1, 1, false, 1);
        try (var writer = JournalWriter.open(file, run)) {
            writer.note("größe");
            writer.note("€");
        }
        return Files.readString(file);
    }
}
