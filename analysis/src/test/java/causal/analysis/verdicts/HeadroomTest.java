package causal.analysis.verdicts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import causal.analysis.estimation.Estimator;
import causal.analysis.estimation.Headroom;
import causal.analysis.estimation.Roles;
import causal.core.Location;
import causal.core.Stack;
import causal.core.Tally;
import causal.core.Throughput;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HeadroomTest {
    private static final long RUN_NANOS = 10_000_000_000L;
    private static final Location PRODUCING = Script.line(1);
    private static final Location CONSUMING = Script.line(2);

    /** The producer never rests, and the consumer runs for 90 % of the time. The columns give their shares after a first wait. */
    @ParameterizedTest(name = "{0}")
    @CsvSource({
        "the consumer waits from the start, 0, 0.9, 10",
        "the consumer first waits late, 0, 0.2, 10",
        "only the producer waits once the queue is full, 0.5, 0, 10",
        "neither ever waits for the other, 0, 0, 100"
    })
    void aFedThreadsSpareTimeLimitsTheGainElsewhere(
            String story, double producerWoken, double consumerWoken, double most) {
        var tally = new Tally(
                0,
                RUN_NANOS,
                0,
                List.of(new Throughput(Script.POINT, 10_000)),
                List.of(
                        samples("producer#0", PRODUCING, "", 1 - producerWoken),
                        samples("producer#0", PRODUCING, "a.c:8", producerWoken),
                        samples("consumer#1", CONSUMING, "", 0.9 - consumerWoken),
                        samples("consumer#1", CONSUMING, "a.c:9", consumerWoken)));
        Script script = new Script().window(1, 0, 1, 100);
        script.tallies.add(tally);
        var estimator = new Estimator(script.profile(), Script.THROUGHPUT);

        var headroom = new Headroom(estimator, new Roles(estimator.sampled));

        assertThat(headroom.mostFor(PRODUCING).applyAsDouble(50)).as(story).isCloseTo(most, within(0.1));
    }

    private static Tally.Samples samples(String thread, Location line, String wokeAt, double share) {
        var setting = new Stack.Setting(thread, "", wokeAt, "", "", "", Stack.Kernel.NONE, false);
        var stack = new Stack(List.of("work"), line, null, "", Stack.Activity.RUNNING, setting);
        long nanos = Math.round(share * RUN_NANOS);
        return new Tally.Samples(stack, nanos / 1_000_000, nanos);
    }
}
