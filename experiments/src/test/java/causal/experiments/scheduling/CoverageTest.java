package causal.experiments.scheduling;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The real scheduler and analysis on a machine with drift, bursts and heavy tails. */
class CoverageTest {
    @Test
    void intervalsHoldTheTruthAboutAsOftenAsTheyClaim() {
        Coverage coverage = Coverage.of(Model::random, 1, 10, 200);
        assertThat(coverage.intervals).isGreaterThan(1500);
        assertThat(coverage.heldPercent()).isBetween(92.0, 99.5);
        assertThat(coverage.rightRuns).isGreaterThan(180);
    }

    @ParameterizedTest(name = "the first guess is wrong: {0}")
    @ValueSource(booleans = {false, true})
    void everyLineOfAFlatProfileGetsAnIntervalThatHolds(boolean hidesThreads) {
        Coverage coverage = Coverage.of(random -> Model.flat(random, hidesThreads), 1, 10, 10);

        assertThat(coverage.intervals).isEqualTo(2000);
        assertThat(coverage.heldPercent()).isGreaterThan(90);
    }

    @Test
    void linesThatNothingTellsApartAreMeasuredOneByOne() {
        Coverage coverage = Coverage.of(Model::mingled, 1, 10, 40);

        assertThat(coverage.heldPercent()).isGreaterThan(90);
        assertThat(coverage.falsePercent()).isLessThanOrEqualTo(15);
    }

    @Test
    void selfTestsCorrectPausesThatDoHarm() {
        Coverage coverage = Coverage.of(random -> Coverage.harmed(random, 0.7), 1, 10, 40);

        assertThat(coverage.heldPercent()).isGreaterThan(90);
        assertThat(coverage.rightRuns).isGreaterThan(30);
        assertThat(coverage.falsePercent()).isLessThanOrEqualTo(5);
    }

    @Test
    void aProgramWithNoWorthwhileLineRarelyGetsAConfidentFinding() {
        assertThat(Coverage.of(random -> Model.worthless(), 1, 10, 100).falsePercent())
                .isLessThanOrEqualTo(5);
    }

    @Test
    void aPacedProgramNearItsLimitGetsNone() {
        assertThat(Coverage.of(random -> Model.paced(0.9), 0.3, 5, 40).falseRuns)
                .isZero();
    }

    @Test
    void intervalsHoldAcrossPhases() {
        Coverage coverage = Coverage.of(Coverage::phased, 1, 20, 40);
        assertThat(coverage.heldPercent()).isGreaterThan(90);
        assertThat(coverage.rightRuns).isGreaterThan(36);
    }
}
