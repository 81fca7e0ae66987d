package causal.system;

import static org.assertj.core.api.Assertions.assertThat;

import causal.analysis.estimation.Metric;
import causal.analysis.estimation.Metric.Measure;
import causal.analysis.verdicts.Analysis;
import causal.core.Experiment;
import causal.core.Latency;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tokens under an open load. How well a tail's gain is known depends on the machine, so TailTest simulates that. */
class TailLatencyTest {
    @TempDir
    Path folder;

    @Test
    void everyQueuedRequestIsPairedAndTheSlowPathIsTried() {
        Path lib = Product.STAGE.resolve("lib");
        Path program = Cases.compile(folder, "points/tail.c", "-L" + lib, "-Wl,-rpath," + lib, "-lrocprof-sys-user");
        try (var run = new Profiled(folder, "--", program)) {
            run.await(3, TailLatencyTest::halvesTheSlowPath).succeed();
        }
        assertThat(Analysis.metrics(Profiled.profile(folder))).contains(new Metric("request", Measure.P99_LATENCY));
        var latencies = Profiled.experiments(folder)
                .filter(Experiment::isBaseline)
                .flatMap(each -> each.latencies().stream())
                .toList();
        double pairedNanos = latencies.stream()
                .flatMap(each -> each.histogram().stream())
                .mapToLong(bucket -> bucket.count() * bucket.nanos())
                .sum();
        assertThat(pairedNanos
                        / latencies.stream().mapToLong(Latency::inFlightNanos).sum())
                .isBetween(0.8, 1.25);
    }

    private static boolean halvesTheSlowPath(Experiment experiment) {
        return experiment.location().name().endsWith(Cases.scope("../points/tail.c", "slow path"))
                && experiment.changePercent() == 50
                && experiment.pauseNanos() > 0;
    }
}
