package causal.core.format;

import static causal.core.format.Example.LINE;
import static causal.core.format.Example.experiments;
import static causal.core.format.Example.info;
import static causal.core.format.Example.read;
import static causal.core.format.Example.visits;
import static causal.core.format.Example.window;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import causal.core.Arguments;
import causal.core.Binary;
import causal.core.Experiment;
import causal.core.Health;
import causal.core.Instrument;
import causal.core.Joined;
import causal.core.Location;
import causal.core.Profile;
import causal.core.Run;
import causal.core.Stack;
import causal.core.Tally;
import causal.core.Throughput;
import causal.core.UserError;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JournalTest {
    @TempDir
    Path folder;

    private Path journal;

    @BeforeEach
    void nameTheJournal() {
        journal = folder.resolve("experiments.jsonl");
    }

    @Test
    void readsBackAllThatWasWritten() throws IOException {
        Example.write(journal);
        assertThat(read(journal)).isEqualTo(Example.PROFILE);
    }

    @Test
    void aSelfTestHasATypeThatNoOlderReaderTakesForABaseline() throws IOException {
        var test = new Experiment(
                Example.LINE,
                Instrument.selfTest(50),
                Experiment.Stage.REFINE,
                1,
                0,
                9,
                2,
                1,
                4,
                List.of(),
                List.of(),
                Health.UNKNOWN,
                Experiment.Remote.NONE);
        Example.write(journal, Example.RUN.info(), test);

        assertThat(Example.read(journal).runs().get(0).experiments()).containsExactly(test);
        assertThat(journal).content().contains("\"self-test\"").doesNotContain("\"experiment\"");
    }

    @Test
    void opensAJournalOfFormatVersion1Whole() throws Exception {
        Path stored = Path.of(JournalTest.class.getResource("/journal-v1.jsonl").toURI());
        Profile profile = read(stored);
        Run run = profile.runs().get(0);
        assertThat(run)
                .usingRecursiveComparison()
                .ignoringFields("info.command", "info.arguments")
                .isEqualTo(Example.RUN);
        assertThat(run.info().command()).containsExactly("./app", Arguments.HIDDEN);
        assertThat(profile.withRuns(List.of(Example.RUN))).isEqualTo(Example.PROFILE);
    }

    @Test
    void aCutAtAnyByteKeepsEveryFinishedExperimentAndEveryLaterRun() throws IOException {
        Example.write(journal, info("cut", 1, "b"), window(LINE, 0, 1), window(LINE, 0, 2));
        byte[] whole = Files.readAllBytes(journal);
        for (int length = 1; length < whole.length; length++) {
            String kept = new String(whole, 0, length, UTF_8);
            long finished = kept.lines()
                    .filter(line -> line.contains("\"experiment\"") && line.endsWith("]}"))
                    .count();
            Files.write(journal, Arrays.copyOf(whole, length));
            assertThat(experiments(read(journal))).hasSize((int) finished);

            new OutputFiles(folder, "experiments").prepare();
            Example.write(journal, info("later", 2, "b"), window(LINE, 0, 9));
            assertThat(visits(read(journal))).hasSize((int) finished + 1).endsWith(9L);
        }
    }

    @Test
    void saysWhereARecordWasCutAndFindsTheOneJoinedToIt() throws IOException {
        Path other = folder.resolve("other");
        Example.write(other, info("second", 2, "b"), window(LINE, 0, 2));
        Example.write(journal, info("first", 1, "b"), window(LINE, 0, 1));
        Files.writeString(journal, "{\"type\":\"exper" + Files.readString(other), APPEND);
        Profile profile = read(journal);
        assertThat(visits(profile)).containsExactly(1L, 2L);
        assertThat(profile.notes()).singleElement().asString().contains("1 record", "line 5");
    }

    @Test
    void whatAFullDiskRefusedInMidLineIsWrittenOnceThereIsRoom() throws Exception {
        Process launcher = appender("full", 40, "prlimit", "--fsize=3000:");
        assertThat(new String(launcher.getInputStream().readAllBytes(), UTF_8)).isNotBlank();
        assertThat(launcher.waitFor()).isZero();
        assertThat(visits(read(journal)))
                .isEqualTo(LongStream.rangeClosed(1, 40).boxed().toList());
        assertThat(read(journal).notes()).isEmpty();
    }

    @Test
    void recordsPastTheBoundAreCountedAndTheRestWrittenAtTheEnd() throws IOException {
        Files.createDirectory(journal);
        try (var writer = JournalWriter.open(journal, info("run", 1, "b"))) {
            for (int i = 1; i <= 300; i++) {
                Experiment large = window(Location.function(i + "f".repeat(60_000)), 0, i);
                assertThatThrownBy(() -> writer.append(large)).isInstanceOf(IOException.class);
            }
            Files.delete(journal);
        }
        Run run = read(journal).runs().get(0);
        assertThat(run.experiments()).hasSizeBetween(270, 280);
        assertThat(run.notes())
                .singleElement()
                .asString()
                .contains("lost " + (300 - run.experiments().size()) + " experiments and 0 other records");
    }

    @Test
    void twoLaunchersInOneFolderLoseNothing() throws Exception {
        for (Process launcher : List.of(appender("one", 3000), appender("two", 3000))) {
            assertThat(launcher.waitFor()).isZero();
        }
        List<Long> eachRun = LongStream.rangeClosed(1, 3000).boxed().toList();
        for (String file : List.of("experiments.jsonl", "experiments.coz", "experiments.json")) {
            Profile profile = read(folder.resolve(file));
            assertThat(profile.notes()).isEmpty();
            assertThat(visits(profile).subList(0, 3000)).isEqualTo(eachRun);
            assertThat(visits(profile).subList(3000, 6000)).isEqualTo(eachRun);
        }
    }

    @Test
    void aWriterCarriesOnAfterItsJournalIsRemovedOrEmptied() throws IOException {
        try (var writer = JournalWriter.open(journal, info("run", 1, "b"))) {
            writer.append(window(LINE, 0, 1));
            Files.delete(journal);
            writer.append(window(LINE, 0, 2));
            assertThat(visits(read(journal))).containsExactly(2L);
            Files.write(journal, new byte[0]);
            writer.append(window(LINE, 0, 3));
            assertThat(visits(read(journal))).containsExactly(3L);
        }
    }

    @Test
    void skipsTypesAndFieldsThatALaterReleaseAdds() throws IOException {
        Example.write(journal);
        String extended = Files.readString(journal).replace("}\n", ",\"later\":{\"a\":[1,null]}}\n");
        Files.writeString(journal, extended + "{\"type\":\"gpu\",\"kernels\":3}\n");
        assertThat(read(journal)).isEqualTo(Example.PROFILE);
    }

    @Test
    void refusesANewerVersionAnywhereInTheFile() throws IOException {
        Example.write(journal);
        Files.writeString(journal, "{\"type\":\"run\",\"version\":2}\n", APPEND);
        assertThatThrownBy(() -> read(journal))
                .isInstanceOf(UserError.class)
                .hasMessageContainingAll(journal.toString(), "version 2", "Upgrade");
        assertThatThrownBy(new OutputFiles(folder, "experiments")::prepare).hasMessageContaining("version 2");
    }

    @Test
    void onlyTheNewestRunsOfALongJournalAreRecent() throws IOException {
        assertThat(Profiles.recent(journal)).isEqualTo(Profile.EMPTY);
        for (int run = 1; run <= 100; run++) {
            Example.write(journal, info("run" + run, run, "b"), window(Location.function("f".repeat(60_000)), 0, run));
        }
        assertThat(visits(Profiles.recent(journal))).hasSizeBetween(20, 50).endsWith(99L, 100L);
    }

    @Test
    void aLastRunThatIsLongerThanTheTailIsStillRecent() throws IOException {
        Example.write(journal, info("short", 1, "b"), window(LINE, 0, 1000));
        Example.write(
                journal,
                info("long", 2, "b"),
                IntStream.rangeClosed(1, 100)
                        .mapToObj(i -> window(Location.function(i + "f".repeat(60_000)), 0, i))
                        .toArray(Experiment[]::new));
        assertThat(visits(Profiles.recent(journal))).hasSizeBetween(20, 50).startsWith(1L, 2L);
    }

    @Test
    void aRebuiltPlugInIsANewBuildAndAnUnusedOneIsNot() throws IOException {
        List<String> plugIns = List.of("old", "new", "");
        for (int run = 0; run < plugIns.size(); run++) {
            try (var writer = JournalWriter.open(journal, info("run" + run, run, "b"))) {
                writer.append(window(LINE, 0, run + 1));
                if (!plugIns.get(run).isEmpty()) writer.binary(new Binary("plugin.so", plugIns.get(run)));
            }
        }
        new OutputFiles(folder, "experiments").export();
        assertThat(visits(Profiles.newestBuild(read(journal)))).containsExactly(2L, 3L);
        assertThat(visits(read(folder.resolve("experiments.coz")))).containsExactly(2L, 3L);
    }

    @Test
    void ofTwoBinariesWithOneNameEitherMayBeRebuilt() throws IOException {
        for (int run = 0; run < 2; run++) {
            try (var writer = JournalWriter.open(journal, info("run" + run, run, "b"))) {
                writer.append(window(LINE, 0, run + 1));
                writer.binary(new Binary("app.jar", "same"));
                writer.binary(new Binary("app.jar", "build " + run));
            }
        }
        assertThat(visits(Profiles.newestBuild(read(journal)))).containsExactly(2L);
    }

    @Test
    void aJoinedRunIsWhatItsLastRecordSaysWhicheverCommandCameFirst() throws IOException {
        var both = new Joined(List.of("client", Joined.AND, "server"), "key:both", "all");
        for (int run = 0; run < 2; run++) {
            try (var writer = JournalWriter.open(journal, info("run" + run, run, "first " + run))) {
                writer.append(window(LINE, 0, run + 1));
                writer.joined(new Joined(List.of("some"), "key:" + run, "some " + run));
                writer.joined(both);
            }
        }
        new OutputFiles(folder, "experiments").export();
        assertThat(Profiles.lastCommand(Profiles.newestBuild(read(journal))).runs())
                .hasSize(2)
                .allMatch(run -> run.info().command().equals(both.command()));
        assertThat(visits(read(folder.resolve("experiments.coz")))).containsExactly(1L, 2L);
    }

    @Test
    void aWriterThatHasForgottenItsStacksIsStillReadRight() throws IOException {
        var written = new ArrayList<Tally>();
        for (int second = 0; second < 3; second++) {
            List<Tally.Samples> samples = IntStream.range(40_000 * second, 40_000 * (second + 1))
                    .mapToObj(at -> new Stack(List.of("f" + at % 100_000), LINE, null, "", Stack.Activity.RUNNING))
                    .map(stack -> new Tally.Samples(stack, 1, 1))
                    .toList();
            written.add(new Tally(second, 1, 0, List.of(), samples));
        }
        try (var writer = JournalWriter.open(journal, info("long", 1, "b"))) {
            for (Tally tally : written) writer.append(tally);
            assertThat(writer.writtenBytes()).isEqualTo(Files.size(journal));
        }
        assertThat(read(journal).runs().get(0).tallies().equals(written)).isTrue();
        assertThat(Files.readAllLines(journal).stream()
                        .filter(line -> line.contains("\"f0\""))
                        .count())
                .isEqualTo(2);
    }

    @Test
    void theNewestBuildLeavesOthersOutWithANote() throws IOException {
        Example.write(journal, info("1", 1, "a"), window(LINE, 0, 1));
        Example.write(journal, info("3", 3, "a"), window(LINE, 0, 3));
        Example.write(journal, info("2", 2, "b"), window(LINE, 0, 2));
        Profile newest = Profiles.newestBuild(read(journal));
        assertThat(visits(newest)).containsExactly(1L, 3L);
        assertThat(newest.notes()).containsExactly("1 run of another build was left out.");
    }

    @Test
    void ranksAreUnitedAcrossRuns() throws IOException {
        Example.write(journal);
        try (var writer = JournalWriter.open(journal, info("next", 9, "build-1"))) {
            writer.ranks(LINE, List.of(5, 2));
        }
        assertThat(read(journal).ranks()).containsEntry(LINE, List.of(0, 2, 5));
    }

    @Test
    void aNameTooLongToReadIsShortenedWhenWritten() throws IOException {
        Example.write(journal, info("run", 1, "b"), window(Location.function("f".repeat(100_000)), 0, 1));
        assertThat(experiments(read(journal)).get(0).location().name()).hasSize(Limits.NAME_CHARS);
    }

    @Test
    void talliesMergeByStackAndPoint() {
        var tallies = new Tallies();
        tallies.add(Example.TALLY);
        tallies.add(new Tally(
                77, 10, 1, List.of(new Throughput("tick", 2)), List.of(new Tally.Samples(Example.IN_STEP, 1, 5))));
        assertThat(tallies.drain())
                .isEqualTo(new Tally(
                        5,
                        4_000_000_010L,
                        100_000_001,
                        List.of(new Throughput("tick", 402)),
                        List.of(
                                new Tally.Samples(Example.IN_STEP, 701, 699_000_005),
                                new Tally.Samples(Example.OUT_OF_SCOPE, 3, 12_000_000))));
        assertThat(tallies.isEmpty()).isTrue();
        assertThat(tallies.drain().samples()).isEmpty();
    }

    @Test
    void aLongRunKeepsExactSumsInFewerTallies() {
        List<Tally.Samples> samples = IntStream.range(0, 1000)
                .mapToObj(i -> new Stack(List.of("f" + i), null, null, "", Stack.Activity.RUNNING))
                .map(stack -> new Tally.Samples(stack, 1, 7))
                .toList();
        var profile = new ProfileBuilder();
        RunSink run = profile.begin(info("long", 1, "b"));
        for (long second = 0; second < 1502; second++) run.tally(new Tally(second, 1, 0, List.of(), samples));
        List<Tally> kept = profile.build().runs().get(0).tallies();
        var sum = new Tallies();
        kept.forEach(sum::add);
        Tally total = sum.drain();
        assertThat(kept).hasSizeBetween(500, 1000);
        assertThat(total.wallNanos()).isEqualTo(1502);
        assertThat(total.samples()).hasSize(1000).allMatch(row -> row.count() == 1502 && row.nanos() == 7 * 1502);
    }

    private Process appender(String id, int count, String... wrapper) throws IOException {
        var command = new ArrayList<>(List.of(wrapper));
        command.addAll(List.of(
                System.getProperty("java.home") + "/bin/java",
                "-XX:-UsePerfData",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Appender.class.getName(),
                folder.toString(),
                id,
                Integer.toString(count)));
        return new ProcessBuilder(command).redirectErrorStream(true).start();
    }
}
