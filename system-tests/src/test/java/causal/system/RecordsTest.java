package causal.system;

import static causal.system.Product.LAUNCHER;
import static causal.system.Product.REPORT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import causal.core.LocationInfo;
import causal.core.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What is recorded is kept, holds no secret, and belongs to the code and the command that it names. */
class RecordsTest {
    private static final Path SOURCES = Product.PROGRAMS.resolve("records");

    @TempDir
    Path folder;

    private Path journal;

    @BeforeEach
    void buildTheHost() throws IOException {
        journal = folder.resolve("causal/experiments.jsonl");
        Files.copy(SOURCES.resolve("host.c"), folder.resolve("host.c"));
        new Command(folder, "gcc", "-g", "-I", Product.STAGE.resolve("include"), "host.c", "-o", "host", "-ldl")
                .succeed();
    }

    @Test
    void runsOnAFullDiskAreWrittenOnceALaterRunFindsRoom() {
        String program = "test -e first && rm full/filler; touch first";
        onSmallDisk("cat /dev/zero >full/filler; \"$0\" -n 2 -- sh -c '" + program + "'");
        assertThat(Profiled.profile(folder).runs()).hasSize(2);
        assertThat(Profiled.profile(folder).notes()).isEmpty();
    }

    @Test
    void aDiskThatStaysFullIsToldHowMuchItRefused() {
        String errors = onSmallDisk("""
                "$0" -- ./host 2>errors &
                until grep -qs '"experiment"' full/causal/experiments.jsonl; do sleep .05; done
                cat /dev/zero >full/filler
                until grep -qs 'cannot write' errors; do sleep .05; done
                touch stop; wait; cat errors >&2""");
        assertThat(errors).containsPattern("lost \\d+ experiment");
        String count = errors.replaceFirst("(?s).*(lost \\d+ experiments? and \\d+ other).*", "$1");
        assertThat(Profiled.profile(folder).runs().get(0).notes()).anyMatch(note -> note.contains(count));
        assertThat(Profiled.profile(folder).notes()).isEmpty();
    }

    @Test
    void resetWaitsForTheProgramToStart() throws IOException {
        launcher("--", "true").succeed();
        String before = Files.readString(journal);
        for (List<String> typo : List.of(List.of("./mistyped"), List.of("env", "./mistyped"))) {
            assertThat(launcher("--reset", "--", typo).run().status()).isEqualTo(127);
            assertThat(journal).hasContent(before);
        }
        launcher("--reset", "--", "true").succeed();
        assertThat(Profiled.profile(folder).runs()).hasSize(1);
        assertThat(journal.getParent().toFile().list()).hasSize(3);
    }

    @Test
    void argumentsAreRecordedOnlyOnRequest() throws IOException {
        launcher("--", "true", "-phunter2", "--hunter2", "db://ann:hunter2@host")
                .succeed();
        assertThat(Files.readString(journal)).doesNotContain("hunter2");
        launcher("--", "true", "--fast")
                .env("ROCPROFSYS_CAUSAL_RECORD_COMMAND", 1)
                .succeed();
        assertThat(report()).startsWith("true --fast");
    }

    @Test
    void aJournalThatHoldsAPasswordShowsItInNoFormat() throws IOException {
        Path old = Product.ROOT.resolve("causal-core/src/test/resources/journal-v1.jsonl");
        Files.createDirectories(journal.getParent());
        Files.writeString(journal, Files.readString(old).replace("\"a b\"", "\"hunter2\""));
        for (String format : List.of("text", "html", "json", "markdown", "trace")) {
            assertThat(report("--format", format, "-o", "-")).contains("./app").doesNotContain("hunter2");
        }
    }

    @Test
    void runsWithOtherArgumentsAreLeftOutOrSaidToBePooled() {
        for (String size : List.of("1", "2", "2")) launcher("--", "true", size).succeed();
        assertThat(report()).contains("2 runs, ", "1 run with other arguments was left out");
        assertThat(report("--all-commands")).contains("[pooled commands]", "3 runs, ");
    }

    @Test
    void aPlugInThatIsRebuiltMakesANewBuildHoweverLateItIsLoaded() throws IOException {
        for (int runs = 1; runs <= 2; runs++) {
            new Command(
                            folder,
                            "gcc",
                            "-g",
                            "-shared",
                            "-fPIC",
                            "-DROUNDS=" + runs * 100_000,
                            SOURCES.resolve("plugin.c"),
                            "-o",
                            "plugin.so")
                    .succeed();
            int index = runs - 1;
            try (var run = new Profiled(folder, "--", "./host")) {
                run.await(() -> Profiled.profile(folder).runs().size() > index);
                Files.createFile(folder.resolve("load"));
                run.await(() -> Profiled.profile(folder)
                                        .runs()
                                        .get(index)
                                        .info()
                                        .binaries()
                                        .size()
                                > 1)
                        .succeed();
            }
            Files.delete(folder.resolve("load"));
            Files.delete(folder.resolve("stop"));
        }
        assertThat(report()).contains("1 run of another build was left out");
        assertThat(new Command(folder, REPORT, "--compare", journal, journal)
                        .run()
                        .err())
                .doesNotContain("bug");
    }

    @Test
    void aSourceThatChangedAfterTheBuildIsNotQuoted() throws IOException {
        Path source = folder.resolve("host.c");
        Files.writeString(source, "// An edit.\n" + Files.readString(source));
        Files.setLastModifiedTime(folder.resolve("host"), FileTime.fromMillis(1_000_000));
        assertThat(Profiled.briefly(folder, "--", "./host").err()).contains("host.c was modified after");
        assertThat(Profiled.profile(folder).locations().values())
                .filteredOn(info -> info.file().endsWith("host.c"))
                .map(LocationInfo::sourceText)
                .containsOnly("");
    }

    @Test
    void thePageQuotesNoNeighbourThatChangedAfterTheRun() throws IOException {
        Profiled.briefly(folder, "--", "./host");
        assertThat(report("--format", "html", "-o", "-")).contains("unistd.h");
        Path source = folder.resolve("host.c");
        Files.writeString(source, Files.readString(source).replace("unistd.h", "edited.h"));
        assertThat(report("--format", "html", "-o", "-")).contains("own++").doesNotContain("edited.h");
    }

    /** Finding this program's lines takes the driver far longer than the program runs. */
    @Test
    void anEndToEndRunEndsWithTheProgram() {
        Path python = Peers.command("python3.11-dbg", "python3.11-dbg");
        launcher("-e", "-s", 0, "-B", "python", "--", python, "-S", "-c", "sum(range(500000))")
                .succeed();
        Run run = Profiled.profile(folder).runs().get(0);
        long end =
                run.experiments().get(0).startNanos() + run.experiments().get(0).wallNanos();
        assertThat(run.tallies()).allMatch(tally -> tally.startNanos() + tally.wallNanos() <= end);
    }

    private Command launcher(Object... words) {
        return new Command(folder, LAUNCHER, List.of(words))
                .env("ROCPROFSYS_OUTPUT_PATH", folder)
                .env("XDG_STATE_HOME", folder.resolve("state"));
    }

    private String report(Object... words) {
        return new Command(folder, REPORT, List.of(words), journal).succeed().out();
    }

    /** The script has the launcher as $0, and its output on a small disk at "full". Returns its standard error. */
    private String onSmallDisk(String script) {
        String mount = "mkdir -p full && mount -t tmpfs -o size=1m none full";
        assumeTrue(
                new Command(folder, "unshare", "-rm", "sh", "-c", mount).run().status() == 0, "it may mount a disk");
        return new Command(
                        folder, "unshare", "-rm", "sh", "-c", mount + "\n" + script + "\ncp -r full/causal .", LAUNCHER)
                .env("ROCPROFSYS_OUTPUT_PATH", folder.resolve("full"))
                .succeed()
                .err();
    }
}
