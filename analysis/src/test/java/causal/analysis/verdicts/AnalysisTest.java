package causal.analysis.verdicts;

import static causal.analysis.verdicts.Script.POINT;
import static causal.analysis.verdicts.Script.THROUGHPUT;
import static causal.analysis.verdicts.Script.WINDOW_NANOS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import causal.analysis.estimation.Curve;
import causal.analysis.estimation.Estimate;
import causal.analysis.estimation.Metric;
import causal.analysis.estimation.Metric.Measure;
import causal.analysis.verdicts.Finding.Shape;
import causal.core.Experiment;
import causal.core.Health;
import causal.core.Latency;
import causal.core.Location;
import causal.core.Profile;
import causal.core.Run;
import causal.core.RunInfo;
import causal.core.Tally;
import causal.core.Throughput;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class AnalysisTest {
    private static Script controlled() {
        return new Script().pairs(5, 1, -15, -6);
    }

    private static void assertGain(Finding finding, double percent, double tolerance) {
        assertThat(finding.gain().value()).isCloseTo(percent, within(tolerance));
    }

    @Test
    void aStraightCurveKeepsPaying() {
        Finding finding = controlled().curve(1, speedup -> 0.4 * speedup).first();
        assertThat(finding.shape()).isEqualTo(Shape.KEEPS_PAYING);
        assertThat(finding.rank()).isEqualTo(1);
        assertGain(finding, 20, 0.4);
        assertThat(finding.curve().fit()).hasSize(21).first().isEqualTo(new Estimate(0, 0, 0));
        assertThat(finding.curve().points())
                .extracting(Curve.Point::speedupPercent)
                .containsExactly(0, 15, 25, 50, 65, 75, 90);
    }

    @Test
    void aKneeOnEitherSideOfHalfDoesNotBendTheGain() {
        for (int knee : new int[] {20, 65}) {
            Finding finding = controlled()
                    .curve(1, speedup -> 0.4 * Math.min(speedup, knee))
                    .first();
            assertThat(finding.shape()).isEqualTo(Shape.PAYS_UNTIL);
            assertThat(finding.kneePercent()).isEqualTo(knee);
            assertGain(finding, 0.4 * Math.min(50, knee), 0.5);
        }
    }

    @Test
    void theKneeIsWhereTheReportedCurveFlattens() {
        // The small speedups gained more than the line's time allows, so the curve reaches their plateau later.
        var script = new Script();
        script.selectedNanos = WINDOW_NANOS * 4 / 10;
        Finding finding = script.pairs(5, 1, -15, -9)
                .curve(1, speedup -> Math.min(0.6 * speedup, 24))
                .sampled(1, 0.4)
                .first();
        assertGain(finding, 20, 0.5);
        assertThat(finding.shape()).isEqualTo(Shape.PAYS_UNTIL);
        assertThat(finding.kneePercent()).isBetween(55, 65);
    }

    @Test
    void oneLargeSpeedupLeavesRoomForAKnee() {
        Estimate gain = controlled().pairs(20, 1, 90, 36).first().gain();
        assertThat(gain.low()).isLessThan(20);
        assertThat(gain.high()).isGreaterThan(33);
    }

    @Test
    void tellsWorthNothingFromContentionFromNoise() {
        assertThat(new Script().curve(1, speedup -> 0).first().shape()).isEqualTo(Shape.WORTH_NOTHING);
        assertThat(new Script().curve(1, speedup -> -0.3 * speedup).first().shape())
                .isEqualTo(Shape.MAKES_WORSE);
        var noisy = new Script();
        noisy.noise = 0.15;
        Finding finding = noisy.pairs(6, 1, 50, 5).first();
        assertThat(finding.shape()).isEqualTo(Shape.NOT_ENOUGH_DATA);
        assertThat(finding.rank()).isZero();
        assertThat(finding.secondsNeeded()).isGreaterThan(1);
    }

    @Test
    void twoExperimentsGiveNoFigure() {
        Finding finding = controlled().pairs(2, 1, 50, 20).first();
        assertThat(finding.gain()).isNull();
        assertThat(finding.curve().fit()).isEmpty();
    }

    @Test
    void aGainIsNotConfidentUntilAControlAgrees() {
        Finding unchecked = new Script().pairs(10, 1, 50, 20).first();
        assertThat(unchecked.shape()).isEqualTo(Shape.NOT_ENOUGH_DATA);
        assertThat(unchecked.gain().low()).isZero();
        assertThat(unchecked.caveats()).contains(Caveats.UNCONTROLLED);
    }

    @Test
    void theLeadersFreeControlClearsEveryGain() {
        Profile profile = new Script()
                .pairs(10, 1, 50, 20)
                .pairs(10, 2, 50, 8)
                .pairs(5, 1, -15, 0)
                .profile();
        assertThat(Analysis.rank(profile, THROUGHPUT).findings()).hasSize(2).allSatisfy(finding -> {
            assertThat(finding.shape()).isEqualTo(Shape.LOAD_LIMITED);
            assertThat(finding.gain().value()).isZero();
            assertThat(finding.gain().low()).isZero();
        });
    }

    @Test
    void pairingCancelsDrift() {
        Script script = controlled();
        for (int i = 0; i < 20; i++) {
            script.pair++;
            double slowness = 1 + i / 10.0;
            script.window(1, 0, slowness, 100);
            if (i < 8) script.window(1, 50, 0.8 * slowness, 100);
        }
        assertGain(script.first(), 20, 0.7); // pooling all the baselines would say 40
    }

    @Test
    void aLineOfOnePhaseIsScaledToTheWholeRun() {
        var script = new Script();
        script.selectedNanos = WINDOW_NANOS * 8 / 10;
        Finding finding =
                script.pairs(10, 1, 50, 40).pairs(5, 1, -10, -8).sampled(1, 0.2).first();
        assertGain(finding, 10, 0.3); // not the 40 seen within its phase
    }

    @Test
    void theStartUpAroundTheFirstVisitDilutesNoGain() {
        var script = new Script();
        script.selectedNanos = WINDOW_NANOS * 8 / 10;
        script.tallies.add(new Tally(0, 100_000_000_000L, 0, List.of(new Throughput(POINT, 1)), List.of()));
        script.pairs(10, 1, 50, 40).pairs(5, 1, -10, -8).sampled(1, 0.8).sampled(1, 0.8);
        assertGain(script.first(), 40, 1);
    }

    @Test
    void aSmallGainAcrossHostsIsNotConfirmed() {
        Script script = controlled().pairs(20, 1, 50, 2);
        assertThat(script.first().shape()).isEqualTo(Shape.KEEPS_PAYING);
        var info = new RunInfo("", 0, List.of(), "", "", Location.Kind.LINE, "perf", 1_000_000, 2, false, 2);
        var run = new Run(info, script.experiments, List.of(), List.of(), List.of());
        assertThat(Analysis.rank(new Profile(List.of(run), Map.of(), List.of()), THROUGHPUT)
                        .findings())
                .extracting(Finding::shape)
                .containsExactly(Shape.NOT_ENOUGH_DATA);
    }

    @Test
    void barelyAnyExposureWidensTheIntervalInsteadOfInventingAGain() {
        var script = new Script();
        script.selectedNanos = WINDOW_NANOS / 1000;
        Finding finding = script.pairs(10, 1, 50, 0).sampled(1, 0.5).first();
        assertThat(finding.shape()).isEqualTo(Shape.NOT_ENOUGH_DATA);
        assertThat(finding.gain().high()).isLessThan(26);
    }

    @Test
    void theLuckThatPickedALeaderIsLeftOut() {
        Script script = controlled();
        script.stage = Experiment.Stage.SCREEN;
        script.pairs(5, 1, 50, 22);
        script.stage = Experiment.Stage.REFINE;
        assertGain(script.pairs(6, 1, 50, 20).first(), 20, 0.5);
    }

    @Test
    void aStallIsSetAsideButAnEffectThatRecursIsNot() {
        assertGain(controlled().pairs(12, 1, 50, 20).pairs(1, 1, 50, -300).first(), 20, 0.5);
        assertGain(controlled().pairs(32, 1, 50, 0).pairs(8, 1, 50, 40).first(), 8, 0.5);
    }

    @Test
    void unpairedWindowsArePooledByVisits() {
        var script = new Script();
        script.noise = 0;
        for (int i = 0; i < 10; i++)
            script.window(1, 0, 1, 100).window(1, 50, 1, 50).window(1, 50, 1, 200);
        assertGain(script.first(), 20, 0.01); // a mean of ratios would say -25
    }

    @Test
    void endToEndRunsArePooledAcrossRunsAndLocations() {
        var script = new Script();
        for (int i = 0; i < 4; i++)
            script.window(2, 0, 1, 1).window(1, 25, 0.9, 1).window(1, 50, 0.8, 1);
        List<Run> runs = new ArrayList<>();
        for (Experiment experiment : script.experiments) runs.add(Script.run(true, List.of(experiment), List.of()));
        Finding first = Analysis.rank(new Profile(runs, Map.of(), List.of()), THROUGHPUT)
                .findings()
                .get(0);
        assertThat(first.shape()).isEqualTo(Shape.KEEPS_PAYING);
        assertGain(first, 20, 0.7);
    }

    @Test
    void theMeanTheMedianAndTheTailEachHaveTheirOwnGain() {
        var script = new Script();
        for (int i = 0; i < 30; i++) {
            script.pair++;
            script.window(1, 0, 1, -1, requests(10_000_000)).window(1, 50, 1, -1, requests(5_000_000));
        }
        List<Metric> metrics = Analysis.metrics(script.profile());
        assertThat(metrics)
                .extracting(Metric::measure)
                .containsExactly(Measure.MEAN_LATENCY, Measure.MEDIAN_LATENCY, Measure.P99_LATENCY);
        double[] gains = {100 * 25 / 145.0, 0, 50};
        double[] baselines = {1.45e6, 1e6, 1e7};
        for (int i = 0; i < 3; i++) {
            Ranking ranking = Analysis.rank(script.profile(), metrics.get(i));
            assertGain(ranking.findings().get(0), gains[i], 0.7);
            assertThat(ranking.baselineNanos()).isCloseTo(baselines[i], within(baselines[i] / 100));
        }
    }

    private static Latency requests(long tailNanos) {
        var histogram = List.of(new Latency.Bucket(1_000_000, 95), new Latency.Bucket(tailNanos, 5));
        return new Latency(POINT, 100, 100, 95 * 1_000_000 + 5 * tailNanos, histogram);
    }

    @Test
    void poorHealthIsSaidBesideTheFigure() {
        Script script = controlled();
        script.health = new Health(90, 10, 18, 40_000_000, 10_000_000, 50_000_000, 20_000_000, 60_000_000);
        assertThat(String.join(" ", script.pairs(5, 1, 50, 0).first().caveats()))
                .contains(
                        "10 % of the samples were lost", "20 % of the stacks", "25 % too long", "hypervisor took 10 %")
                .contains("Other programs used 30 %", "outside its process tree");
        assertThat(controlled().pairs(5, 1, 50, 20).first().caveats()).isEmpty();
    }

    @Test
    void saysWhenThereIsNoBaseline() {
        Ranking ranking = Analysis.rank(new Script().window(1, 50, 1, 100).profile(), THROUGHPUT);
        assertThat(ranking.warnings()).singleElement().asString().contains("Add 0");
        assertThat(Analysis.rank(Profile.EMPTY, THROUGHPUT).findings()).isEmpty();
    }

    @Property(tries = 300, seed = "1")
    void anyProfileGivesOrderedFiniteFigures(@ForAll long seed) {
        var random = new Random(seed);
        var script = new Script();
        script.noise = 0;
        boolean paired = random.nextBoolean();
        int[] speedups = {0, 0, 0, -20, 5, 50, 50, 100};
        double[] factors = {0, 1e-8, 1, 1, 1, 1e6};
        long[] visits = {0, 1, 100, 100, 1L << 50};
        for (int i = random.nextInt(80); i > 0; i--) {
            if (paired && random.nextInt(3) == 0) script.pair++;
            script.selectedNanos = random.nextBoolean() ? 0 : random.nextLong(WINDOW_NANOS);
            long count = visits[random.nextInt(visits.length)];
            var latency = new Latency(
                    POINT,
                    count,
                    count,
                    random.nextLong(WINDOW_NANOS),
                    List.of(new Latency.Bucket(script.selectedNanos, count)));
            script.window(
                    1 + random.nextInt(2),
                    speedups[random.nextInt(speedups.length)],
                    factors[random.nextInt(factors.length)],
                    count,
                    latency);
        }
        if (random.nextBoolean()) script.sampled(1, random.nextDouble());
        for (Metric metric : Analysis.metrics(script.profile())) {
            for (Finding finding : Analysis.rank(script.profile(), metric).findings()) {
                assertThat(finding.secondsNeeded()).isFinite();
                for (Estimate estimate : finding.curve().fit()) {
                    assertThat(estimate.low()).isFinite();
                    assertThat(estimate.high()).isFinite();
                    assertThat(estimate.value()).isBetween(estimate.low(), estimate.high());
                }
            }
        }
    }
}
