package causal.core.format;

import static causal.core.format.Example.FUNCTION;
import static causal.core.format.Example.LINE;
import static causal.core.format.Example.experiments;
import static causal.core.format.Example.info;
import static causal.core.format.Example.read;
import static causal.core.format.Example.visits;
import static causal.core.format.Example.window;
import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import causal.core.Experiment;
import causal.core.Health;
import causal.core.Instrument;
import causal.core.Latency;
import causal.core.Location;
import causal.core.UserError;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OutputFilesTest {
    private static final String FOREIGN =
            "experiment\tselected=z.c:1\tspeedup=0\tduration=5\nthroughput-point\tname=p\tdelta=8\n";

    @TempDir
    Path root;

    private OutputFiles files;

    @BeforeEach
    void prepare() {
        files = new OutputFiles(root.resolve("rocprofsys-app-output/causal"), "experiments");
        files.prepare();
    }

    @Test
    void cozTextKeepsIdleWindowsAndLeavesOutControlsAndCallSites() throws IOException {
        Example.write(files.journal());
        files.export();
        assertThat(Files.readString(files.coz())).isEqualTo("""
                startup\ttime=5000000000
                experiment\tselected=LINE\tspeedup=0.20\tduration=900000000\tselected-samples=500
                throughput-point\tname=tick\tdelta=100
                latency-point\tname=req\tarrivals=90\tdepartures=88\tdifference=3
                experiment\tselected=step(int)\tspeedup=0.00\tduration=50000000\tselected-samples=2
                throughput-point\tname=tick\tdelta=0
                latency-point\tname=req\tarrivals=0\tdepartures=0\tdifference=0
                runtime\ttime=1050000000
                samples\tlocation=LINE\tcount=700
                samples\tlocation=step(int)\tcount=2
                """.replace("LINE", LINE.name()));
    }

    @Test
    void requestsInFlightAreWholeNumbersWithTheTrueMean() throws IOException {
        var rare = new Latency("req", 3, 3, 300, List.of());
        var window = new Experiment(
                LINE,
                Instrument.changing(0),
                Experiment.Stage.SCREEN,
                0,
                0,
                1000,
                0,
                1,
                0,
                List.of(),
                List.of(rare),
                Health.UNKNOWN,
                Experiment.Remote.NONE);
        Example.write(
                files.journal(),
                info("run", 1, "b"),
                Collections.nCopies(20, window).toArray(Experiment[]::new));
        files.export();
        assertThat(Files.readAllLines(files.coz()))
                .filteredOn(line -> line.endsWith("difference=1"))
                .hasSize(6); // a mean of 0.3, not 0
    }

    @Test
    void amdJsonHasTheFieldsThatItsReadersNeed() throws IOException {
        Example.write(files.journal());
        files.export();
        Fields causal =
                Json.line(Files.readString(files.json())).object("rocprofsys").object("causal");
        Fields run = Fields.asObject(causal.list("records").get(0));
        Fields line = Fields.asObject(run.list("experiments").get(0));
        assertThat(List.of("index", "virtual_speedup", "start_time", "experiment_time", "duration", "sample_delay"))
                .map(line::whole)
                .containsExactly(1L, 20L, 5_100_000_000L, 1_000_000_000L, 900_000_000L, 200_000L);
        assertThat(line.number("delay_scaling")).isEqualTo(0.2);
        assertThat(line.object("selection").whole("symbol_address")).isZero();
        assertThat(Fields.asObject(run.list("samples").get(0)).object("info").text("dfunc"))
                .isEqualTo("step(int)");
        assertThat(experiments(read(files.json()))).map(Experiment::location).containsExactly(LINE, FUNCTION);
    }

    @Test
    void exportsOnlyTheNewestBuildWithEachRunInOnePiece() throws IOException {
        Example.write(files.journal(), info("old", 1, "a"), window(LINE, 0, 9));
        try (var one = JournalWriter.open(files.journal(), info("one", 2, "b"));
                var two = JournalWriter.open(files.journal(), info("two", 3, "b"))) {
            one.append(window(LINE, 0, 1));
            two.append(window(FUNCTION, 0, 3));
            one.append(window(LINE, 0, 2));
        }
        files.export();
        assertThat(visits(read(files.coz()))).containsExactly(1L, 2L, 3L);
        assertThat(visits(read(files.json()))).containsExactly(1L, 2L, 3L);
        assertThat(files.folder().toFile().list())
                .containsExactlyInAnyOrder("experiments.jsonl", "experiments.coz", "experiments.json");
    }

    @Test
    void aNameCannotAddRecordsOrFields() throws IOException {
        var hostile = Location.function("f\tspeedup=1.00\nexperiment\u2028\"");
        Example.write(files.journal(), info("run", 1, "b"), window(hostile, 0, 1));
        files.export();
        assertThat(Files.readAllLines(files.coz()).get(1).split("\t", -1)).hasSize(5);
        assertThat(experiments(read(files.coz())))
                .map(Experiment::changePercent)
                .containsExactly(0);
        assertThat(experiments(read(files.json()))).map(Experiment::location).containsExactly(hostile);
    }

    @Test
    void cozRunAppendsOneRunInTheFormThatTheFileHas() throws IOException {
        Path profile = root.resolve("profile.jsonl");
        Example.write(files.journal(), info("one", 1, "a"), window(LINE, 5, 1));
        Example.write(files.journal(), info("two", 2, "b"), window(LINE, 5, 2));
        files.appendCoz("one", profile, true);
        files.appendCoz("two", profile, false);
        assertThat(visits(read(profile))).containsExactly(1L, 2L);
        assertThat(Files.readAllLines(profile))
                .allMatch(line -> line.startsWith("{"))
                .contains("{\"type\":\"experiment\",\"selected\":\"" + LINE.name()
                        + "\",\"speedup\":0.05,\"duration\":50000000,\"selected_samples\":2}");
        assertThat(Profiles.newestUnder(root)).isEqualTo(files.journal());
    }

    @Test
    void resetRemovesOnlyOurOwnFiles() throws IOException {
        Example.write(files.journal());
        files.export();
        Files.writeString(files.json(), "{\"notes\": \"mine\"}");
        Files.writeString(files.folder().resolve("other.coz"), FOREIGN);
        files.reset();
        assertThat(files.folder().toFile().list()).containsExactlyInAnyOrder("experiments.json", "other.coz");
    }

    @Test
    void anotherToolsResultsAreKeptAside() throws IOException {
        Files.delete(files.journal());
        Files.writeString(files.coz(), FOREIGN);
        files.prepare();
        assertThat(files.coz()).hasContent(FOREIGN);
        Example.write(files.journal());
        files.export();
        assertThat(visits(read(files.folder().resolve("experiments.coz.old")))).containsExactly(8L);
    }

    @Test
    void anExportThatAnotherToolAddedToSurvivesExportsAndResets() throws IOException {
        Example.write(files.journal(), info("run", 1, "b"), window(LINE, 0, 1));
        files.export();
        assertThat(files.export()).isEmpty();
        Files.writeString(files.coz(), Files.readString(files.coz()) + FOREIGN);
        files.reset();
        Example.write(files.journal());
        assertThat(files.export()).map(kept -> visits(read(kept))).containsExactly(List.of(1L, 8L));
    }

    @Test
    void cozRunAddsOnlyToACozProfile() throws IOException {
        Example.write(files.journal());
        files.export();
        files.checkCozTarget(files.coz());
        for (Path other : List.of(files.journal(), files.json())) {
            assertThatThrownBy(() -> files.checkCozTarget(other)).hasMessageContaining("not a Coz profile");
        }
    }

    @Test
    void aProfileThatCannotBeReadIsStillOne() throws IOException {
        Example.write(files.journal());
        String journal = Files.readString(files.journal());
        Path file = root.resolve("file");
        for (String text : List.of(journal.replace("\"version\":1", "\"version\":9"), journal.substring(60), FOREIGN)) {
            assertThat(Overwriting.mayHoldProfile(Files.writeString(file, text)))
                    .isTrue();
            assertThat(Overwriting.mayHoldProfile(Files.writeString(file, text, UTF_16)))
                    .isTrue();
        }
        assertThat(Overwriting.mayHoldProfile(Files.writeString(file, "rank,location\n")))
                .isFalse();
    }

    @Test
    void aPlaceThatCannotHoldResultsIsRefused() throws IOException {
        Files.writeString(files.journal(), "my shopping list\n");
        assertThatThrownBy(files::prepare).isInstanceOf(UserError.class).hasMessageContaining("not a journal");
        assertThatThrownBy(new OutputFiles(files.journal().resolve("causal"), "x")::prepare)
                .isInstanceOf(UserError.class)
                .hasMessageContainingAll("cannot write to", "ROCPROFSYS_OUTPUT_PATH");
    }

    @Test
    void aFolderCountsEachExperimentOnce() throws IOException {
        Example.write(files.journal(), info("run", 1, "b"), window(LINE, 0, 1));
        files.export();
        Files.writeString(files.folder().resolve("metadata.json"), "{\"rocprofsys\":{\"metadata\":{}}}");
        Path copy = Files.copy(files.journal(), root.resolve("copy"));
        assertThat(visits(read(root, files.folder(), files.coz(), copy))).containsExactly(1L);

        Files.delete(files.journal());
        assertThat(visits(read(root))).containsExactly(1L);
        Files.writeString(files.folder().resolve("other.coz"), FOREIGN);
        assertThat(visits(read(root))).containsExactlyInAnyOrder(1L, 8L);
    }

    @Test
    void findsTheNewestOutputAndNeverAnExportOfIt() throws IOException {
        assertThatThrownBy(() -> Profiles.newestUnder(root)).isInstanceOf(UserError.class);
        var newer = new OutputFiles(root.resolve("out/2025-01-01_10.00/pre-causal"), "x");
        newer.prepare();
        Example.write(newer.journal());
        newer.export();
        Example.write(files.journal());
        Files.setLastModifiedTime(files.journal(), FileTime.fromMillis(1000));
        assertThat(Profiles.newestUnder(root)).isEqualTo(newer.journal());
    }
}
