package causal.experiments.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VariablesTest {
    private final Launch launch = new Launch();

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            %tag%.%arg1%.%arg2%.%arg9%%arg9_hash%     | abc.-n.in_x.
            %argv%+%argt%+%args%                      | bin_abc_-n__in_x+abc_-n__in_x+-n__in_x
            %tag_hash%                                | 900150983cd24fb0d6963f7d28e17f72
            %pid%.%p.%job%.%j.%rank%.%r.%size%.%s     | 4242.4242.77.77.3.3.1.1
            %nid%.%env{WHERE}%.$env{WHERE}            | 3.a_b.a_b
            %cfg{ROCPROFSYS_CAUSAL_MODE}%             | line
            100%.%unknown%                            | 100%.%unknown%
            """)
    void expandsPlaceholders(String path, String expanded) {
        launch.with("_OUTPUT_PATH", path)
                .with("SLURM_JOB_ID", 77)
                .with("PMI_RANK", 3)
                .with("WHERE", "/a/b");
        assertThat(launch.run("-- /bin/abc -n /in/x").output().folder()).hasToString(expanded + "/causal");
    }

    @Test
    void theParentIsTheLaunchersNotTheDrivers() {
        ProcessHandle self = ProcessHandle.current();
        Invocation call =
                Invocation.parse(List.of("x", "--", "a"), Map.of("ROCPROFSYS_OUTPUT_PATH", "%ppid%"), self.pid());
        assertThat(call.runs().get(0).output().folder())
                .hasToString(self.parent().orElseThrow().pid() + "/causal");
    }

    @Test
    void putsTheOutputPathTogether() {
        launch.with("_OUTPUT_PATH", "/out").with("_OUTPUT_PREFIX", "%tag%/").with("_USE_PID", "ON");
        launch.with("_TIME_OUTPUT", "yes").with("_TIME_FORMAT", "at%%%Z").with("TZ", "UTC");
        assertThat(launch.run("-o r -- app").output().json()).hasToString("/out/at%UTC/app/causal/r-4242.json");
    }

    @Test
    void placeholdersInABinaryScopeAreLiteralAndMainIsLeftAlone() {
        assertThat(launch.run("-B %MAIN%;lib%tag%;%MAIN%s -- ./g++").scope().binaryScope())
                .containsExactly("%MAIN%", "libg\\+\\+", "%MAIN%s");
    }

    @Test
    void settingsOfOtherToolsShareOneNoteAndTyposGetTheirOwn() {
        launch.with("_CI", "ON").with("_SAMPLING_FREQ", 9).with("_TRACE", "OFF").with("_CAUSAL_MOED", "line");
        assertThat(launch.parse("-- app").notes())
                .containsExactly(
                        "ROCPROFSYS_CI, ROCPROFSYS_SAMPLING_FREQ have no effect here.",
                        "ROCPROFSYS_CAUSAL_MOED is not a setting, and has no effect. Did you mean"
                                + " ROCPROFSYS_CAUSAL_MODE?");
    }

    @Test
    void aNestedLauncherFindsNothingToRemarkOn() {
        launch.run("-m func -s 0,5 -- app").environment().forEach(launch::with);
        Invocation inner = launch.parse("-- app");
        assertThat(inner.notes()).isEmpty();
        assertThat(inner.runs().get(0).speedups()).containsExactly(0, 5);
    }

    @Test
    void aBadValueNamesItsVariable() {
        launch.with("_CAUSAL_BACKEND", "fast").refuses("-- app", "'fast'", "ROCPROFSYS_CAUSAL_BACKEND", "perf");
    }

    @Test
    void aSeedRepeatsTheLaunchButNotTheRun() {
        assertThat(launch.run("-- app").seed())
                .isNotEqualTo(launch.run("-- app").seed());
        launch.with("_CAUSAL_RANDOM_SEED", 42);
        assertThat(launch.runs("-n 3 -- app")).isEqualTo(launch.runs("-n 3 -- app"));
        assertThat(launch.runs("-n 3 -- app"))
                .map(RunSettings::seed)
                .startsWith(42L)
                .doesNotHaveDuplicates();
    }

    @Test
    void switchesTurnThingsOff() {
        launch.with("_ENABLED", 0)
                .with("_USE_OMPT", "Off")
                .with("_ROCM_DOMAINS", "hip_api")
                .with("_CAUSAL_USE_REQUESTS", "false")
                .with("_USE_RCCLP", "no");
        RunSettings run =
                launch.with("_CAUSAL_FUNCTION_EXCLUDE_DEFAULTS", false).run("-- app");
        assertThat(run.enabled()).isFalse();
        assertThat(run.scope().defaultExcludes()).isFalse();
        assertThat(run.automatic()).containsExactly(Automatic.KOKKOS, Automatic.MPI);
    }

    @Test
    void divisionsGiveAmdsPool() {
        assertThat(launch.with("_CAUSAL_SPEEDUP_DIVISIONS", 25).run("-- app").speedups())
                .containsExactly(0, 25, 50, 75, 100);
    }

    @Test
    void verbosityFollowsTheMostSpecificSetting() {
        assertThat(launch.parse("--debug -- app").verbosity()).isEqualTo(2);
        assertThat(launch.with("_VERBOSE", 1).parse("--log-level off -- app").verbosity())
                .isEqualTo(-1);
        assertThat(launch.with("_CAUSAL_VERBOSE", 3).parse("-- app").verbosity())
                .isEqualTo(3);
        assertThat(launch.parse("-v 0 -- app").verbosity()).isZero();
    }
}
