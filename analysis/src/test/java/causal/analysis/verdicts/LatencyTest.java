package causal.analysis.verdicts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import causal.analysis.estimation.Metric;
import causal.core.Latency;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which latency figures there are, and what they are scaled by. */
class LatencyTest {
    private static final Metric MEAN = new Metric(Script.POINT, Metric.Measure.MEAN_LATENCY);

    /** The line takes 0.2 ms of each 1 ms request. The tally's 100,000 visits are shared between the two points. */
    @ParameterizedTest
    @CsvSource({"-1, 0.2", "100, 0.1", "300, 0.05"})
    void aThroughputPointOfTheSameNameDoesNotDiluteTheGain(long visits, double shareOfRun) {
        var script = new Script();
        script.selectedNanos = 20_000_000;
        for (script.pair = 1; script.pair <= 10; script.pair++) {
            script.window(1, 0, 1, visits, new Latency(Script.POINT, 100, 100, 100_000_000, List.of()));
            script.window(1, 50, 0.9, visits, new Latency(Script.POINT, 100, 100, 90_000_000, List.of()));
        }
        Finding finding = Analysis.rank(script.sampled(1, shareOfRun).profile(), MEAN)
                .findings()
                .get(0);
        assertThat(Objects.requireNonNull(finding.gain()).value()).isCloseTo(10, within(0.1));
    }

    @Test
    void hasPercentilesOnlyIfNearlyAllRequestsWerePaired() {
        assertThat(Analysis.metrics(pairedAs(new Latency.Bucket(1_000_000, 100)).profile()))
                .hasSize(3);
        assertThat(Analysis.metrics(pairedAs(new Latency.Bucket(1_000_000, 80)).profile()))
                .containsExactly(MEAN);
    }

    @Test
    void dropsPercentilesThatTheTimeInFlightContradicts() {
        Script script = pairedAs(new Latency.Bucket(125_000, 100));
        assertThat(Analysis.metrics(script.profile())).containsExactly(MEAN);
        assertThat(Analysis.rank(script.profile(), MEAN).warnings()).anyMatch(text -> text.contains("overlap"));
    }

    private static Script pairedAs(Latency.Bucket bucket) {
        return new Script().window(1, 0, 1, -1, new Latency(Script.POINT, 100, 100, 100_000_000, List.of(bucket)));
    }
}
