package causal.analysis.estimation;

import static org.assertj.core.api.Assertions.assertThat;

import causal.analysis.estimation.LoadCheck.Limit;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LoadCheckTest {
    private static final double REPORT_ERRORS = 2.5;
    private static final int RUNS = 4000;

    /** Of runs whose controls each imply one standard error of cost, how many blame the load. */
    private static long blamingTheLoad(double trueCost, int controls) {
        var random = new Random(1);
        return IntStream.range(0, RUNS)
                .mapToObj(run -> IntStream.range(0, controls)
                        .mapToObj(control -> new LoadCheck(trueCost + random.nextGaussian(), 1, 1, 1))
                        .reduce(LoadCheck.NONE, LoadCheck::plus))
                .filter(check -> check.limit(REPORT_ERRORS) == Limit.LOAD)
                .count();
    }

    @Test
    void noiseAloneHardlyEverBlamesTheLoad() {
        assertThat(blamingTheLoad(1, 20)).isLessThan(RUNS / 1000);
    }

    @Test
    void aPacedProgramIsFound() {
        assertThat(blamingTheLoad(0, 40)).isGreaterThan(RUNS * 95 / 100);
    }

    @Test
    void aClearPartOfTheCostIsNotTheLoadsDoing() {
        assertThat(new LoadCheck(40, 100, 9, 20).limit(REPORT_ERRORS)).isEqualTo(Limit.UNKNOWN);
    }

    @Test
    void aStalledBaselineIsNoSignOfTimeToSpare() {
        assertThat(new LoadCheck(-30, 10, 1, 4).limit(REPORT_ERRORS)).isEqualTo(Limit.UNKNOWN);
    }

    @Test
    void gentleControlsThatCostNothingOutweighHardOnesThatSwampAPacedProgram() {
        assertThat(new LoadCheck(80, 100, 9, 12, 6, 4).limit(REPORT_ERRORS)).isEqualTo(Limit.LOAD);
        assertThat(new LoadCheck(80, 100, 9, 12, 6, 2).limit(REPORT_ERRORS)).isEqualTo(Limit.CODE);
    }
}
