package causal.experiments.scheduling;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** The real scheduler and analysis on a machine with drift, bursts and heavy tails. */
class CoverageTest {
    @Test
    void intervalsHoldTheTruthAboutAsOftenAsTheyClaim() {
        Coverage coverage = Coverage.of(Model::random, 1, 10, 200);
        assertThat(coverage.intervals).isGreaterThan(1500);
        assertThat(coverage.heldPercent()).isBetween(92.0, 98.0);
        assertThat(coverage.rightRuns).isGreaterThan(180);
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
