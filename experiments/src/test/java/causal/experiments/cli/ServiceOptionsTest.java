package causal.experiments.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ServiceOptionsTest {
    private static final long OWN_PID = ProcessHandle.current().pid();

    private final Launch launch = new Launch();

    @Test
    void joinedCommandsWriteToAFolderWithTheirName() {
        assertThat(launch.run("--join shop -- ./server").output().journal())
                .hasToString("rocprofsys-shop-output/causal/experiments.jsonl");
    }

    @Test
    void theCostIsLimitedByDefaultOnlyWhenAttaching() {
        assertThat(launch.run("-- ./server").maxSlowdownPercent()).isEqualTo(100);
        assertThat(launch.run("--max-slowdown 2.5 -- ./server").maxSlowdownPercent())
                .isEqualTo(2.5);
        assertThat(launch.run("--pid " + OWN_PID).maxSlowdownPercent()).isEqualTo(10);
        assertThat(launch.with("_CAUSAL_MAX_SLOWDOWN", 30)
                        .run("--pid " + OWN_PID)
                        .maxSlowdownPercent())
                .isEqualTo(30);
    }

    @ParameterizedTest
    @CsvSource({
        "--join ../shop -- app, letters",
        "--join shop -n 2 -- app, joined commands share one",
        "--join shop -e -- app, cannot go with --join",
        "--max-slowdown 0 -- app, from 1 to 100",
        "--max-slowdown 101 -- app, from 1 to 100",
        "--max-slowdown NaN -- app, from 1 to 100",
        "--max-slowdown 5 -e -- app, cannot go with --max-slowdown",
        "--pid 1 -- app, takes no command",
        "--pid 1 --join shop, no --join",
        "--pid one, the id of a running process",
        "--pid 999999999, there is no process"
    })
    void whatCannotBeMeantIsRefused(String line, String cause) {
        launch.refuses(line, cause);
    }
}
