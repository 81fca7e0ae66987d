package causal.core.format;

import static causal.core.format.Example.experiments;
import static org.assertj.core.api.Assertions.assertThat;

import causal.core.Experiment;
import causal.core.Health;
import causal.core.Instrument;
import causal.core.Location;
import causal.core.Profile;
import causal.core.Throughput;
import causal.core.UserError;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import net.jqwik.api.constraints.StringLength;
import net.jqwik.api.lifecycle.AfterProperty;
import net.jqwik.api.lifecycle.BeforeProperty;

class ParserPropertiesTest {
    private static final List<String> SCRAPS = List.of(
            "", "-", "\"", "\n", "\t", "=", "{", "}", "[", "]", ",", "null", "NaN", "1e999", "9".repeat(19), "\0");

    private OutputFiles files;

    @BeforeProperty
    void makeFolder() throws IOException {
        files = new OutputFiles(Files.createTempDirectory("properties"), "p");
    }

    @AfterProperty
    void removeFolder() throws IOException {
        for (Path file : List.of(files.journal(), files.coz(), files.json(), files.folder()))
            Files.deleteIfExists(file);
    }

    @Property(seed = "1", tries = 150, edgeCases = EdgeCasesMode.NONE)
    void anyExperimentSurvivesTheJournalAndBothExports(
            @ForAll @StringLength(min = 1, max = 20) String name,
            @ForAll @StringLength(max = 20) String point,
            @ForAll @IntRange(max = 100) int speedup,
            @ForAll @LongRange(max = 1L << 60) long duration,
            @ForAll @LongRange(min = 1) long visits)
            throws IOException {
        var written = new Experiment(
                Location.line(name, 3),
                Instrument.changing(speedup),
                Experiment.Stage.RANDOM,
                0,
                0,
                duration + 9,
                9,
                1,
                0,
                List.of(new Throughput(point, visits)),
                List.of(),
                Health.UNKNOWN,
                Experiment.Remote.NONE);
        files.reset();
        Example.write(files.journal(), Example.info("run", 1, "b"), written);
        files.export();
        assertThat(experiments(Example.read(files.journal()))).containsExactly(written);
        assertThat(experiments(Example.read(files.json()))).containsExactly(written);
        assertThat(experiments(Example.read(files.coz()))).singleElement().satisfies(read -> {
            assertThat(read.changePercent()).isEqualTo(speedup);
            assertThat(read.durationNanos()).isEqualTo(duration);
            assertThat(read.throughputs()).map(Throughput::visits).containsExactly(visits);
        });
    }

    @Property(seed = "2", tries = 400)
    void damageToAJournalNeverCrashesOrInventsExperiments(@ForAll long seed) throws IOException {
        for (Path file : List.of(files.journal(), files.coz(), files.json())) Files.deleteIfExists(file);
        Example.write(files.journal());
        if (readsDamaged(Files.readString(files.journal()), seed, 4)) files.export();
    }

    @Property(seed = "3", tries = 400)
    void norDoesDamageToOtherToolsProfiles(@ForAll long seed) throws IOException {
        for (String clean : List.of(ImportTest.COZ_TEXT, ImportTest.COZ_JSON_LINES, ImportTest.AMD_JSON)) {
            readsDamaged(clean, seed, 2);
        }
    }

    private boolean readsDamaged(String clean, long seed, int experiments) throws IOException {
        var random = new Random(seed);
        var text = new StringBuilder(clean);
        for (int edits = 1 + random.nextInt(4); edits > 0; edits--) {
            int at = random.nextInt(text.length());
            text.replace(at, at + random.nextInt(4), SCRAPS.get(random.nextInt(SCRAPS.size())));
        }
        try {
            Profile profile = Example.read(Files.writeString(files.journal(), text));
            assertThat(experiments(profile)).hasSizeLessThanOrEqualTo(experiments);
            return true;
        } catch (UserError refusal) {
            assertThat(refusal).hasMessageContaining(files.journal().toString());
            return false;
        }
    }
}
