package causal.analysis.estimation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import causal.analysis.estimation.Estimator.Standing;
import causal.core.Location;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FidelityTest {
    private static final Location TARGET = Location.function("serve");
    private static final double FACE = 25;

    private final Fidelity fidelity = new Fidelity();

    @ParameterizedTest
    @CsvSource({"3, 3, 0", "1, 0.1, 0", "-9, 3, 0", "4, 3, 0.2", "8, 3, 6.1"})
    void aMissCountsAsFarAsItStandsOutOfTheNoise(double miss, double error, double likely) {
        fidelity.add(TARGET, new Standing(miss, error), 12, FACE);
        assertThat(fidelity.likelyMissOf(TARGET, false)).isCloseTo(likely, within(0.1));
        assertThat(fidelity.likelyMissOf(Location.function("other"), false)).isZero();
    }

    @Test
    void theSideEffectsOfASlowdownCountOnlyWithoutAKnee() {
        fidelity.addSlowdown(TARGET, new Standing(FACE + 10, 4), 12, FACE);
        assertThat(fidelity.misleads()).isFalse();
        assertThat(fidelity.likelyMissOf(TARGET, false)).isBetween(6.0, 8.0);
        assertThat(fidelity.likelyMissOf(TARGET, true)).isZero();
    }
}
