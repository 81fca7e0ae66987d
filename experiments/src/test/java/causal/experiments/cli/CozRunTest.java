package causal.experiments.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.re2j.Pattern;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CozRunTest {
    private final Launch launch = new Launch();

    @Test
    void cozsDefaultsAreOurDefaultScope() {
        RunSettings run = launch.run("--coz-run -b MAIN -s % --- ./app -- x ---");
        assertThat(run.command()).containsExactly("./app", "--", "x", "---");
        assertThat(run.scope().binaryScope()).isEmpty();
        assertThat(run.scope().sourceScope()).isEmpty();
        assertThat(run.environment()).isEmpty();
        assertThat(run.output().journal()).hasToString("rocprofsys-app-output/causal/experiments.jsonl");
    }

    @Test
    void patternsMatchWholePathsWithOneWildcard() {
        List<String> scope =
                launch.run("--coz-run -b MAIN -b %/lib;c++.so --- app").scope().binaryScope();
        assertThat(scope).hasSize(2).startsWith("%MAIN%");
        assertThat(List.of("/usr/lib;c++.so", "/usr/lib;c++.so.1", "/usr/lib;cc.so", "/usr/lib;c++xso"))
                .filteredOn(path -> Pattern.compile(scope.get(1)).matcher(path).find())
                .containsExactly("/usr/lib;c++.so");
    }

    @Test
    void aFlagOverridesItsVariable() {
        launch.with("COZ_FIXED_LINE", "a.c:3")
                .with("COZ_FIXED_SPEEDUP", 20)
                .with("COZ_PROGRESS_POINTS", "a.c:1\tb.c:2");
        RunSettings run = launch.run("--coz-run --fixed-speedup 0 --- app");
        assertThat(run.speedups()).containsExactly(0);
        assertThat(run.scope().sourceScope()).containsExactly("a\\.c:3");
        assertThat(run.progress()).containsExactly("a.c:1", "b.c:2");
    }

    @Test
    void endToEndRunsTheProgramOnce() {
        assertThat(launch.runs("--coz-run --end-to-end --- app"))
                .singleElement()
                .satisfies(run -> {
                    assertThat(run.speedups()).hasSize(1);
                    assertThat(run.endToEndPoint()).isEqualTo("end-to-end");
                });
    }

    @ParameterizedTest
    @CsvSource({
        "-v, profile.jsonl, true",
        "--legacy-format, profile.coz, false",
        "-o a.coz, a.coz, false",
        "--output=a, a, true"
    })
    void theOutputsNameAndFormAgree(String flags, String file, boolean jsonLines) {
        RunSettings run = launch.run("--coz-run " + flags + " --- app");
        assertThat(run.cozOutput()).contains(Path.of(file));
        assertThat(run.cozJsonLines()).isEqualTo(jsonLines);
    }

    @Test
    void mistakesAreExplainedInCozsTerms() {
        assertThat(launch.parse("--coz-run -h").textToPrint().orElseThrow()).contains("coz run", " % is a wildcard");
        launch.refuses("--coz-run ./app", "Put ---");
        launch.refuses("--coz-run ---", "no command");
        launch.refuses("--coz-run --fixed-line a.c --- app", "FILE:LINE");
        launch.refuses("--coz-run --fixed-speedup 101 --- app", "--fixed-speedup", "above 100");
        launch.refuses("--coz-run -o /dev/null/p.coz --- app", "cannot write");
    }
}
