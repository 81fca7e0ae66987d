package causal.experiments.cli;

import static org.assertj.core.api.Assertions.assertThat;

import causal.core.Location;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CommandLineTest {
    private final Launch launch = new Launch();

    @Test
    void withoutFlagsThereIsOneRunByLine() {
        RunSettings run = launch.run("-- ./bin/app");
        assertThat(launch.runs("-- ./bin/app")).hasSize(1);
        assertThat(run.mode()).isEqualTo(Location.Kind.LINE);
        assertThat(run.backend()).isEqualTo(Backend.AUTO);
        assertThat(run.output().coz()).hasToString("rocprofsys-app-output/causal/experiments.coz");
        assertThat(run.speedups()).isEmpty();
        assertThat(run.scope().binaryScope()).isEmpty();
        assertThat(run.automatic()).containsExactlyInAnyOrder(Automatic.values());
        assertThat(run.environment())
                .containsEntry("ROCPROFSYS_MODE", "causal")
                .containsEntry("ROCPROFSYS_USE_PID", "false");
    }

    @Test
    void theCommandComesBackByteForByteAndIsNeverInterpreted(@TempDir Path folder) throws IOException {
        String atFile = "@" + Files.writeString(folder.resolve("words"), "expanded");
        List<String> command = List.of("./app", "\u00FF\u00FE", "", "--help", "--", "-m", atFile);
        var words = new ArrayList<>(List.of("-F", atFile, "--"));
        words.addAll(command);
        RunSettings run = launch.parse(words).runs().get(0);
        assertThat(run.command()).isEqualTo(command);
        assertThat(run.scope().functionScope()).containsExactly(atFile);
    }

    @Test
    void optionValuesAreUtf8() {
        RunSettings run = launch.run("-S caf\u00E9.c -- ./\u00E9");
        assertThat(run.scope().sourceScope()).containsExactly("caf\u00E9.c");
        assertThat(run.programName()).isEqualTo("\u00E9");
        assertThat(run.environment()).containsEntry("ROCPROFSYS_CAUSAL_SOURCE_SCOPE", "caf\u00E9.c");
    }

    @Test
    void readsEachFlag() {
        Invocation call = launch.parse("-m func -b TIMER -o x.json -w 1.5 -d -3 -v -1 --monochrome --until-confident"
                + " --progress a --progress b.c:3 --latency c,d -e off -- app");
        RunSettings run = call.runs().get(0);
        assertThat(run.mode()).isEqualTo(Location.Kind.FUNCTION);
        assertThat(run.backend()).isEqualTo(Backend.TIMER);
        assertThat(run.output().name()).isEqualTo("x");
        assertThat(List.of(run.waitSeconds(), run.durationSeconds())).containsExactly(1.5, 0.0);
        assertThat(run.progress()).containsExactly("a", "b.c:3");
        assertThat(run.latency()).containsExactly("c,d");
        assertThat(List.of(call.monochrome(), run.untilConfident(), run.endToEnd()))
                .containsExactly(true, true, false);
        assertThat(call.verbosity()).isEqualTo(-1);
    }

    @Test
    void runsAreTheProductOfTheGroupsAndOnlyTheFirstResets() {
        List<RunSettings> runs = launch.runs("-F a b;c -r -n 2 -s 0 10,20 -- app");
        List<String> once = List.of("[0][a]", "[0][b, c]", "[10, 20][a]", "[10, 20][b, c]");
        List<String> made = runs.stream()
                .map(run -> "" + run.speedups() + run.scope().functionScope())
                .toList();
        assertThat(made.subList(0, 4)).isEqualTo(once);
        assertThat(made.subList(4, made.size())).isEqualTo(once);
        assertThat(runs).filteredOn(RunSettings::reset).containsExactly(runs.get(0));
    }

    @Test
    void groupsNestInAmdsOrderWhateverTheOrderOfTheFlags() {
        List<RunSettings> runs = launch.runs("-BE 0 1 -SE 0 1 -FE 0 1 -B 0 1 -S 0 1 -F 0 1 -- app");
        assertThat(runs.get(0b101100).scope())
                .hasToString("ScopeRules[binaryScope=[1], binaryExclude=[0], sourceScope=[0], sourceExclude=[0],"
                        + " functionScope=[1], functionExclude=[1], defaultExcludes=true]");
        assertThat(runs.get(1).scope().binaryExclude()).containsExactly("1");
    }

    @Test
    void aHugeNumberOfRepeatsCostsNothing() {
        assertThat(launch.runs("-n 999999999 -- app").size()).isEqualTo(999_999_999);
        assertThat(launch.runs("-n -4 -- app")).hasSize(1);
    }

    @Test
    void expandsSpeedupsAndWarnsOfOtherText() {
        Invocation call = launch.parse("-s 0,0;10-20,30-75:20,fast -- app");
        assertThat(call.runs().get(0).speedups()).containsExactly(0, 0, 10, 15, 20, 30, 50, 70);
        assertThat(call.notes()).singleElement().asString().contains("'fast'");
    }

    @Test
    void endToEndMakesARunOfEachSpeedup() {
        assertThat(launch.runs("-e -s 0,10 20 -- app"))
                .map(RunSettings::speedups)
                .hasToString("[[0], [10], [20]]");
        assertThat(launch.runs("-e -- app")).flatMap(RunSettings::speedups).containsExactly(0, 25, 50, 75);
    }

    @Test
    void scopesSplitAtQuotesButNotAtSpacesOrCommas() {
        RunSettings run = launch.parse(List.of("-F", "\"f(int, char)\" 'g'\th", "--", "app"))
                .runs()
                .get(0);
        assertThat(run.scope().functionScope()).containsExactly("f(int, char)", "g", "h");
    }

    @Test
    void aBareCommandGetsNoneOfTheLaunchersDefaults() {
        for (String line : List.of("./app -m x", "--no-defaults -- ./app -m x")) {
            RunSettings run = launch.run(line);
            assertThat(run.command()).containsExactly("./app", "-m", "x");
            assertThat(run.output().journal().toString())
                    .matches(
                            "rocprofsys-app-output/\\d{4}-\\d\\d-\\d\\d_\\d\\d\\.\\d\\d/causal/experiments-4242.jsonl");
        }
    }

    @Test
    void theLauncherFlagPicksTheProgramAndInsertsNothing() {
        RunSettings run = launch.run("-l sh -- ssh --shared log.sh /bin/sh x");
        assertThat(run.command()).containsExactly("ssh", "--shared", "log.sh", "/bin/sh", "x");
        assertThat(run.programName()).isEqualTo("sh");
        assertThat(run.output().folder()).hasToString("rocprofsys-sh-output/causal");
    }

    @ParameterizedTest
    @ValueSource(strings = {"-h", "-?", "-m nonsense --help -- app"})
    void helpAppearsWhateverElseIsWrong(String line) {
        String help = launch.with("_CAUSAL_MODE", "x").parse(line).textToPrint().orElseThrow();
        assertThat(help).contains("rocprofsys-%tag%-output").doesNotContain("%%");
        for (Setting setting : Setting.values())
            assertThat(help).contains(setting.variable, String.join(", ", setting.flags));
    }

    @Test
    void helpOpensWithOneScreenOfExamplesAndCommonOptions() {
        String help = launch.parse("--help").textToPrint().orElseThrow();
        List<String> opening =
                help.substring(0, help.indexOf("All options:")).lines().toList();
        assertThat(opening)
                .containsSubsequence("Examples:", "Common options:")
                .hasSizeLessThan(24)
                .allMatch(line -> line.length() <= 80);

        String command = "  rocprof-sys-causal ";
        String ownId = Long.toString(ProcessHandle.current().pid());
        assertThat(opening)
                .filteredOn(line -> line.startsWith(command))
                .map(line -> line.substring(command.length()).replace("4242", ownId))
                .hasSize(3)
                .allSatisfy(example -> assertThat(launch.runs(example)).hasSize(1));
        assertThat(opening)
                .filteredOn(line -> line.startsWith("  -"))
                .map(line -> Text.split(line, " ").get(0))
                .hasSizeBetween(3, 8)
                .allMatch(Flags.spec().optionsMap()::containsKey);
    }

    @Test
    void versionAndSelfCheckNeedNoCommand() {
        assertThat(launch.parse("--version").textToPrint().orElseThrow()).startsWith("rocprof-sys-causal ");
        assertThat(launch.parse("--self-check").selfCheck()).isTrue();
        assertThat(launch.runs("--self-check")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ``                               | no command           | --
            -m line --                       | no command           | --
            -m line ./app                    | './app'              | Put --
            --speedup 5 -- a                 | '--speedup'          | --speedups
            -F a --bogus -- a                | option '--bogus'     | --help
            -Se x -- a                       | '-Se'                | --help
            -m -- a                          | --mode               | --help
            -m lines -- a                    | 'lines'              | line, function
            -w 1,5 -- a                      | --wait               | 0.5
            -r maybe -- a                    | --reset              | true or false
            -s 0,101 -- a                    | '101'                | above 100
            -s 99999999999999999999 -- a     | above 100            | 0 to 100
            -s 0-50:0 -- a                   | step of 0            | A-B:STEP
            -s abc -- a                      | 'abc'                | A-B:STEP
            -F ok f( -- a                    | --function-scope     | missing closing )
            -S *.c -- a                      | '*.c'                | .*
            -FE (?!x) -- a                   | '(?!x)'              | Look-arounds
            -F ((a{999}){999}){999} -- a     | --function-scope     | smaller
            -l mpi -- mpirun --mpi ./a       | matches no word      | -l app
            -o ../x -- a                     | --output-name        | ROCPROFSYS_OUTPUT_PATH
            """)
    void aMistakeGetsItsCauseAndRemedy(String line, String cause, String remedy) {
        launch.refuses(line, cause, remedy);
    }
}
