package causal.analysis.verdicts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import causal.analysis.estimation.Estimate;
import causal.core.Tally;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BalanceTest {
    private static final int SAMPLES = 2000;

    private static Balance of(double... shares) {
        List<Tally.RankWork> ranks = IntStream.range(0, shares.length)
                .mapToObj(rank ->
                        new Tally.RankWork(rank, Math.round(SAMPLES * shares[rank]), Math.round(1e9 * shares[rank])))
                .toList();
        return Balance.of(ranks, nanos -> nanos / 1e9).orElseThrow();
    }

    private static Estimate gainOf(Balance balance, int rank) {
        return Objects.requireNonNull(balance.findings().get(rank).gain());
    }

    @Test
    void theBusiestRankPaysUntilTheNextIsTheLimit() {
        Balance balance = of(0.7, 1, 0.4);

        assertThat(balance.busiest()).containsExactly(1);
        assertThat(balance.gain().value()).isCloseTo(30, within(1.0));
        assertThat(gainOf(balance, 1).value()).isCloseTo(30, within(0.1));
        assertThat(balance.findings())
                .extracting(Finding::shape)
                .containsExactly(Finding.Shape.WORTH_NOTHING, Finding.Shape.PAYS_UNTIL, Finding.Shape.WORTH_NOTHING);
    }

    @Test
    void ranksThatTieSetThePaceTogetherAndGainNothingAlone() {
        Balance balance = of(1, 1, 0.5, 0.5);

        assertThat(balance.busiest()).containsExactly(0, 1);
        assertThat(balance.isPoor()).isTrue();
        assertThat(balance.findings()).noneMatch(Finding::pays);
    }

    @Test
    void theIntervalsHoldWhereRanksTakeTurns() {
        Balance balance = of(0.7, 0.3);

        assertThat(50.0).isBetween(balance.gain().low(), balance.gain().high());
        assertThat(35.0).isBetween(gainOf(balance, 0).low(), gainOf(balance, 0).high());
        assertThat(15.0).isBetween(gainOf(balance, 1).low(), gainOf(balance, 1).high());
    }

    @Test
    void theLuckiestOfManyEvenRanksIsNoImbalance() {
        var random = new Random(1);
        Balance balance = of(random.doubles(4096)
                .map(unused -> 0.8 + 0.01 * random.nextGaussian())
                .toArray());

        assertThat(balance.gain().low()).isZero();
        assertThat(balance.findings()).noneMatch(Finding::pays);
    }
}
