package causal.experiments.measuring;

import static org.assertj.core.api.Assertions.assertThat;

import causal.core.Experiment;
import causal.core.Health;
import causal.core.Instrument;
import causal.experiments.scheduling.Trial;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** A limit of 12 % leaves a tenth of the time for experiments. */
class CostLimitTest {
    private static final long MILLISECOND = 1_000_000;
    private static final long WINDOW = 200 * MILLISECOND;

    private final CostLimit limit = new CostLimit(12);

    private static Trial trial(int changePercent, long lengthNanos) {
        return new Trial(
                SimulatedProgram.FIRST,
                Instrument.changing(changePercent),
                Experiment.Stage.REFINE,
                1,
                0,
                lengthNanos,
                "",
                0,
                Set.of());
    }

    /** In milliseconds. */
    private long restAfter(int changePercent, long pause, long selected, long paused) {
        Trial trial = trial(changePercent, WINDOW);
        assertThat(limit.restBeforePair(0)).isZero();
        limit.start(trial, 0);
        limit.charge(
                new Experiment(
                        trial.location(),
                        trial.instrument(),
                        trial.stage(),
                        1,
                        0,
                        WINDOW,
                        pause * MILLISECOND,
                        1,
                        selected * MILLISECOND,
                        List.of(),
                        List.of(),
                        new Health(0, 0, 0, paused * MILLISECOND, 0, 0, 0, 0),
                        Experiment.Remote.NONE),
                WINDOW);
        return Math.round(limit.restBeforePair(WINDOW) / 1e6);
    }

    @Test
    void aPoolThatPausesTogetherLosesOnePause() {
        assertThat(restAfter(50, 50, 100, 63 * 50)).isEqualTo(400);
    }

    @Test
    void aPoolThatIsSlowedTogetherLosesOneSlowdown() {
        assertThat(restAfter(-25, 0, 64 * 200, 64 * 50)).isEqualTo(400);
    }

    @Test
    void aPauseThatNoThreadTakesCostsNothing() {
        assertThat(restAfter(50, 50, 100, 0)).isZero();
    }

    @Test
    void aWindowThatWasDroppedIsChargedTheMostThatItCanHaveCost() {
        limit.restBeforePair(0);
        limit.start(trial(50, WINDOW), 0);
        assertThat(Math.round(limit.restBeforePair(WINDOW) / 1e6)).isEqualTo(1000);
    }

    @Test
    void idleTimeIsNotSavedUp() {
        limit.restBeforePair(-3_600_000 * MILLISECOND);
        assertThat(restAfter(50, 50, 100, 50)).isEqualTo(400);
    }

    @Test
    void aLongWindowIsPaidForInAdvanceAndItsBaselineIsNot() {
        Trial slow = trial(50, 2000 * MILLISECOND);
        long rest = limit.restBefore(slow, 0);
        assertThat(Math.round(rest / 1e6)).isEqualTo(9000);
        assertThat(limit.restBefore(trial(0, 2000 * MILLISECOND), 0)).isZero();
        assertThat(limit.restBefore(slow, rest)).isZero();
    }

    @Test
    void onlyLongWindowsAreMadeGentlerAndNeverBelowTheReportedSpeedup() {
        assertThat(limit.sized(trial(100, WINDOW)).instrument()).isEqualTo(Instrument.changing(100));
        assertThat(limit.sized(trial(100, 10 * WINDOW)).instrument()).isEqualTo(Instrument.changing(50));
        assertThat(limit.sized(trial(-100, 10 * WINDOW)).instrument()).isEqualTo(Instrument.changing(-50));
        assertThat(limit.sized(trial(20, 10 * WINDOW)).instrument()).isEqualTo(Instrument.changing(20));
    }
}
