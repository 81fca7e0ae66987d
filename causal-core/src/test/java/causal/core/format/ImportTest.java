package causal.core.format;

import static causal.core.format.Example.experiments;
import static causal.core.format.Example.visits;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import causal.core.Experiment;
import causal.core.Latency;
import causal.core.Location;
import causal.core.Profile;
import causal.core.Tally;
import causal.core.Throughput;
import causal.core.UserError;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ImportTest {
    static final String COZ_TEXT = """
            startup\ttime=50
            experiment\tselected=a.c:14\tspeedup=0.35\tduration=900\tselected-samples=5
            throughput-point\tname=a=b\tdelta=100
            latency-point\tname=req\tarrivals=90\tdepartures=88\tdifference=3
            runtime\ttime=1000
            samples\tlocation=a.c:14\tcount=5
            experiment\tselected=ns::f(int)\tspeedup=0.00\tduration=700
            progress-point\tname=old\ttype=source\tdelta=7
            runtime\ttime=2000
            samples\tlocation=a.c:14\tcount=8
            samples\tlocation=a.c:14\tcount=1\taddress=0x10
            shutdown\ttime=60
            """;
    static final String COZ_JSON_LINES = """
            {"type":"startup","time":50}
            {"type":"experiment","selected":"a.c:14","speedup":0.35,"duration":900,"selected_samples":5}
            {"type":"throughput-point","name":"a=b","delta":100}
            {"type":"latency_point","name":"req","arrivals":90,"departures":88,"difference":3}
            {"type":"experiment","selected":"ns::f(int)","speedup":0,"duration":700}
            {"type":"throughput_point","name":"old","delta":7}
            {"type":"runtime","time":2000}
            {"type":"samples","location":"a.c:14","count":9}
            """;
    static final String AMD_JSON = """
            {"rocprofsys": {"causal": {"cereal_class_version": 0, "records": [{"startup_time": 50,
              "experiments": [
                {"virtual_speedup": 20, "duration": 900, "total_delay": 100, "selected": 5,
                 "selection": {"symbol_address": 0, "info": {"file": "a.c", "line": 14, "dfunc": "f()"}},
                 "progress_points": [{"hash": 18446744073709551615, "name": "tick", "delta": 100}]},
                {"virtual_speedup": 0, "duration": 700,
                 "selection": {"symbol_address": 18446744073709551000, "info": {"file": "a.c", "line": 9, "dfunc": "f()"}},
                 "progress_points": [{"name": "req", "delta": 0, "arrival": 4, "departure": 3}]}],
              "runtime": 2000,
              "samples": [{"count": 5, "location": "a.c:14", "info": {"dfunc": "f()"}, "dlinfo": {}},
                          {"count": 4, "location": "a.c:14", "info": {"dfunc": "f()"}}]}]}}}
            """;

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {COZ_TEXT, COZ_JSON_LINES})
    void readsEveryFormOfCozRecord(String content) throws IOException {
        Profile profile = read(content);
        Experiment first = experiments(profile).get(0);
        assertThat(profile.notes()).isEmpty();
        assertThat(first.changePercent()).isEqualTo(35);
        assertThat(first.stage()).isEqualTo(Experiment.Stage.RANDOM);
        assertThat(first.selectedSamples()).isEqualTo(5);
        assertThat(first.throughputs()).containsExactly(new Throughput("a=b", 100));
        assertThat(first.latencies()).containsExactly(new Latency("req", 90, 88, 2700, List.of()));
        assertThat(experiments(profile))
                .map(Experiment::location)
                .containsExactly(Location.line("a.c", 14), Location.function("ns::f(int)"));
        assertThat(visits(profile)).containsExactly(100L, 7L);
    }

    @ParameterizedTest
    @ValueSource(strings = {COZ_TEXT, COZ_JSON_LINES, AMD_JSON})
    void samplesAddUpWithinABlockButNotAcrossBlocks(String content) throws IOException {
        Tally tally = read(content).runs().get(0).tallies().get(0);
        assertThat(tally.wallNanos()).isEqualTo(2000);
        assertThat(tally.samples()).map(Tally.Samples::count).containsExactly(9L); // not 14
    }

    @ParameterizedTest
    @ValueSource(strings = {"rocprofsys", "omnitrace"})
    void readsAmdJsonUnderEitherName(String root) throws IOException {
        Profile profile = read(AMD_JSON.replace("rocprofsys", root));
        List<Experiment> experiments = experiments(profile);
        assertThat(experiments)
                .map(Experiment::location)
                .containsExactly(Location.line("a.c", 14), Location.function("f()"));
        assertThat(experiments).map(Experiment::durationNanos).containsExactly(900L, 700L);
        assertThat(experiments.get(1).latencies()).containsExactly(new Latency("req", 4, 3, 700, List.of()));
        assertThat(profile.locations().get(Location.line("a.c", 14)).function()).isEqualTo("f()");
        assertThat(profile.notes()).singleElement().asString().contains("in flight");
    }

    @ParameterizedTest
    @ValueSource(strings = {COZ_TEXT, COZ_JSON_LINES, AMD_JSON})
    void aWrappedDurationIsSetAsideWithItsVisits(String content) throws IOException {
        Profile profile = read(content.replace("700", "18446744073705875774"));
        assertThat(experiments(profile))
                .singleElement()
                .matches(e -> e.throughputs().size() == 1);
        assertThat(profile.notes()).anyMatch(note -> note.contains("set aside 1 experiment"));
    }

    @ParameterizedTest
    @ValueSource(strings = {COZ_TEXT, COZ_JSON_LINES, AMD_JSON})
    void aFileCutInItsSecondExperimentKeepsTheFirst(String content) throws IOException {
        Profile profile = read(content.substring(0, content.indexOf("700") + 2));
        assertThat(visits(profile)).containsExactly(100L);
        assertThat(profile.notes()).singleElement().asString().contains("cut short");
    }

    @ParameterizedTest
    @ValueSource(strings = {COZ_TEXT, COZ_JSON_LINES, AMD_JSON})
    void aNameThatIsNotUtf8IsRefusedWithItsRemedy(String content) throws IOException {
        Path file = Files.writeString(folder.resolve("p"), content.replace("a.c", "\u00E9.c"), ISO_8859_1);
        assertThatThrownBy(() -> Example.read(file)).hasMessageContainingAll("not UTF-8", "iconv");
    }

    @Test
    void visitsNeverMoveToTheExperimentBeforeADamagedOne() throws IOException {
        Profile profile = read("""
                experiment\tselected=a.c:1\tspeedup=0\tduration=5
                throughput-point\tname=p\tdelta=1
                experiment\tselected=a.c:2\tspeedup=banana\tduration=5
                throughput-point\tname=q\tdelta=2
                """);
        assertThat(experiments(profile)).flatMap(Experiment::throughputs).containsExactly(new Throughput("p", 1));
        assertThat(profile.notes()).singleElement().asString().contains("line 3");
    }

    @Test
    void filesAsPeopleSaveThemReadLikeCleanOnes() throws IOException {
        Example.write(folder.resolve("journal"));
        for (String clean : List.of(COZ_TEXT, COZ_JSON_LINES, AMD_JSON, Files.readString(folder.resolve("journal")))) {
            Profile expected = read(clean);
            assertThat(read("\uFEFF\r\n" + clean.replace("\n", "\r\n \r\n"))).isEqualTo(expected);
            assertThat(read(clean.strip())).isEqualTo(expected);
        }
    }

    @Test
    void importedRunsStayBesideTheNewestBuildWithANote() throws IOException {
        Example.write(folder.resolve("ours.jsonl"));
        Files.writeString(folder.resolve("theirs.coz"), COZ_TEXT);
        Profile merged = Profiles.newestBuild(Example.read(folder));
        assertThat(merged.runs()).map(run -> run.info().build()).containsExactly("", "build-1");
        assertThat(merged.notes()).singleElement().asString().contains("unknown");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "int main() {}\n", "{\"name\": \"package\"}", "\u007FELF\0\0", "[1]"})
    void aFileThatIsNoProfileIsRefusedByName(String content) {
        assertThatThrownBy(() -> read(content))
                .isInstanceOf(UserError.class)
                .hasMessageContainingAll(folder.resolve("p").toString(), "Name an output folder");
    }

    @Test
    void aMissingFileIsRefusedByName() {
        assertThatThrownBy(() -> Example.read(folder.resolve("gone")))
                .isInstanceOf(UserError.class)
                .hasMessageContainingAll("gone", "no such file");
    }

    @Test
    void refusesWhatIsPastALimit() {
        assertThatThrownBy(() -> read(COZ_TEXT + "x".repeat(Limits.LINE_BYTES + 1)))
                .hasMessageContaining("line 13 exceeds the limit");
        assertThatThrownBy(() -> read(COZ_TEXT.replace("a.c", "a".repeat(70_000))))
                .hasMessageContaining("a name exceeds the limit");
        assertThatThrownBy(() -> read(COZ_JSON_LINES + "{\"a\":" + "[".repeat(100_000)))
                .hasMessageContaining("nesting exceeds the limit");
        assertThatThrownBy(() -> read(AMD_JSON.replace("{}", "[".repeat(100_000))))
                .isInstanceOf(UserError.class)
                .hasMessageContaining("nesting exceeds the limit");
    }

    private Profile read(String content) throws IOException {
        return Example.read(Files.writeString(folder.resolve("p"), content));
    }
}
