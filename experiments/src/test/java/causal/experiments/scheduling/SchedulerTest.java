package causal.experiments.scheduling;

import static causal.experiments.scheduling.Model.line;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import causal.analysis.estimation.Metric;
import causal.analysis.verdicts.Finding;
import causal.analysis.verdicts.Finding.Shape;
import causal.analysis.verdicts.Ranking;
import causal.core.Experiment;
import causal.core.Location;
import causal.core.Profile;
import causal.core.Stack;
import causal.core.Tally;
import causal.core.Throughput;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class SchedulerTest {
    private static final double CALM = 0.3;

    private static Scheduler scheduler(List<Integer> speedups) {
        return new Scheduler(speedups, false, Profile.EMPTY, Simulation.RUN, new Random(1));
    }

    private static Simulation simulate(Model model, double seconds) {
        return new Simulation(model, 1, CALM).run(seconds);
    }

    private static Finding finding(Ranking ranking, Location location) {
        return ranking.findings().stream()
                .filter(f -> f.location().equals(location))
                .findFirst()
                .orElseThrow();
    }

    private static long tries(Simulation simulation, Location location) {
        return simulation.trials.stream()
                .filter(t -> t.location().equals(location) && t.instrument().isSpeedup())
                .count();
    }

    private static Tally tally(long milliseconds, int samples, Throughput... visits) {
        var stack = new Stack(List.of("f"), line(1), Location.function("f"), "", Stack.Activity.RUNNING);
        return new Tally(
                0,
                milliseconds * 1_000_000,
                0,
                List.of(visits),
                samples == 0 ? List.of() : List.of(new Tally.Samples(stack, samples, samples * 1_000_000L)));
    }

    @Test
    void ranksTheBestTwoFirstAndSpendsLittleOnHotButWorthlessLines() {
        Scheduler scheduler = scheduler(List.of());
        Simulation simulation = new Simulation(Model.uneven(2), 1, CALM).run(10, scheduler);
        Ranking ranking = simulation.ranking();
        assertThat(ranking.findings()).extracting(Finding::location).startsWith(line(1), line(2));
        assertThat(ranking.findings().get(0).gain().value()).isCloseTo(15, within(1.0));
        assertThat(finding(ranking, line(11)).shape()).isEqualTo(Shape.WORTH_NOTHING);
        assertThat(tries(simulation, line(1))).isGreaterThan(2 * tries(simulation, line(20)));
        assertThat(scheduler.leader().orElseThrow().location()).isEqualTo(line(1));
    }

    @Test
    void offersNothingUntilThereAreVisitsAndSamples() {
        Scheduler scheduler = scheduler(List.of());
        scheduler.observe(tally(20, 20));
        assertThat(scheduler.next()).isEmpty();
        scheduler.observe(tally(20, 20, new Throughput("a", 10)));
        scheduler.observe(tally(20, 20, new Throughput("a", 10)));
        assertThat(scheduler.next()).isPresent();

        Scheduler unsampled = scheduler(List.of());
        for (int i = 0; i < 3; i++) unsampled.observe(tally(20, 0, new Throughput("a", 10)));
        assertThat(unsampled.next()).isEmpty();
    }

    @Test
    void waitsOutAnIdleSpellAndKeepsItsPace() {
        Scheduler scheduler = scheduler(List.of());
        for (int i = 0; i < 50; i++) scheduler.observe(tally(20, 20, new Throughput("a", 20)));
        for (int i = 0; i < 30_000; i++) scheduler.observe(tally(20, 1));
        assertThat(scheduler.next()).isEmpty();
        scheduler.observe(tally(20, 20, new Throughput("a", 20)));
        assertThat(scheduler.next().orElseThrow().lengthNanos()).isLessThan(100_000_000);
    }

    @Test
    void cutsWindowsToTheOuterPointAndIgnoresOneThatHasStopped() {
        Scheduler scheduler = scheduler(List.of());
        scheduler.observe(tally(20, 20, new Throughput("start-up", 1)));
        for (int i = 0; i < 20; i++) {
            scheduler.observe(tally(100, 100, new Throughput("inner", 1_000_000), new Throughput("outer", 1)));
        }
        Trial trial = scheduler.next().orElseThrow();
        assertThat(trial.alignOn()).isEqualTo("outer");
        assertThat(trial.lengthNanos()).isBetween(100_000_000L, 400_000_000L);
    }

    @Test
    void startsANewPairAfterADroppedTrial() {
        Scheduler scheduler = scheduler(List.of());
        for (int i = 0; i < 3; i++) scheduler.observe(tally(20, 20, new Throughput("a", 10)));
        assertThat(scheduler.next().orElseThrow().pair())
                .isNotEqualTo(scheduler.next().orElseThrow().pair());
    }

    @Test
    void aRunOfOneSecondGetsSeveralExperiments() {
        assertThat(simulate(Model.uneven(2), 1).experiments)
                .filteredOn(e -> e.isSpeedup() && e.selectedSamples() > 0)
                .hasSizeGreaterThan(8);
    }

    @Test
    void drawsFromTheUsersGroupAndGivesEachLocationItsBaselines() {
        Simulation simulation = new Simulation(Model.uneven(2), 1, CALM).run(30, scheduler(List.of(0, 0, 25, 50, 75)));
        Map<Integer, Long> counts = simulation.trials.stream()
                .filter(trial ->
                        trial.location().equals(line(1)) && trial.instrument().changePercent() >= 0)
                .collect(groupingBy(trial -> trial.instrument().changePercent(), counting()));
        assertThat(counts).containsOnlyKeys(0, 25, 50, 75);
        assertThat(counts.get(25)).isGreaterThan(12).isCloseTo(counts.get(75), within(1L));
        assertThat(counts.get(0)).isCloseTo(2 * counts.get(50), within(2L));
        assertThat(simulation.ranking().findings().get(0).shape()).isEqualTo(Shape.KEEPS_PAYING);
    }

    @Test
    void makesOnlyBaselinesForAGroupOfZero() {
        Simulation simulation = new Simulation(Model.uneven(2), 1, CALM).run(3, scheduler(List.of(0)));
        assertThat(simulation.trials)
                .extracting(trial -> trial.instrument().changePercent())
                .containsOnly(0);
    }

    @Test
    void findsTheKnee() {
        Finding finding = simulate(new Model().with(1, 0, 2).with(11, 1, 1.4), 10)
                .ranking()
                .findings()
                .get(0);
        assertThat(finding.shape()).isEqualTo(Shape.PAYS_UNTIL);
        assertThat(finding.kneePercent()).isBetween(25, 35);
        assertThat(finding.gain().value()).isCloseTo(30, within(1.5));
    }

    @Test
    void saysWhenTheLoadSetsTheRate() {
        Ranking ranking = simulate(Model.paced(0.4), 5).ranking();
        assertThat(finding(ranking, line(1)).shape()).isEqualTo(Shape.LOAD_LIMITED);
        assertThat(finding(ranking, line(1)).gain().value()).isZero();
        assertThat(ranking.warnings()).anyMatch(warning -> warning.contains("load"));
    }

    @Test
    void steersByLatencyWhereThatIsAllThereIs() {
        Model model = Model.uneven(2);
        model.latency = true;
        Simulation simulation = simulate(model, 10);
        Ranking ranking = simulation.ranking();
        assertThat(ranking.metric().measure()).isEqualTo(Metric.Measure.MEAN_LATENCY);
        assertThat(ranking.findings().get(0).location()).isEqualTo(line(1));
        assertThat(ranking.findings().get(0).gain().value()).isCloseTo(15, within(1.5));
        assertThat(simulation.experiments).filteredOn(Experiment::isControl).allMatch(Experiment::isSelfTest);
    }

    @Test
    void copesWithVisitsSecondsApartAndTenMillionASecond() {
        Model dense = Model.uneven(2);
        dense.visitsEach = 20_000;
        for (Simulation simulation : List.of(simulate(Model.uneven(3000), 900), simulate(dense, 5))) {
            Finding first = simulation.ranking().findings().get(0);
            assertThat(first.location()).isEqualTo(line(1));
            assertThat(first.gain().value()).isCloseTo(15, within(3.0));
        }
    }

    @Test
    void givesEveryLineOfAFlatProfileAFigureInTheOrderOfGain() {
        var model = new Model();
        for (int line = 1; line <= 1000; line++) model.with(line, "slack" + line % 4, "", 1, 0.004, -1);
        for (int line = 1001; line <= 2000; line++) model.with(line, "critical" + line % 4, "", 0, 0.004, -1);
        model.with(3000, "critical0", "", 0, 0.6, -1).with(0, 0, 1);
        Ranking ranking = simulate(model, 15).ranking();
        assertThat(ranking.findings().get(0).location()).isEqualTo(line(3000));
        assertThat(ranking.findings())
                .hasSizeGreaterThan(1900)
                .extracting(finding -> finding.gain().value())
                .isSortedAccordingTo(Comparator.reverseOrder());
        Map<Boolean, Double> gains = ranking.findings().stream()
                .collect(Collectors.partitioningBy(
                        finding -> finding.makeup().role().endsWith("routine0"),
                        Collectors.summingDouble(finding -> finding.gain().value())));
        assertThat(gains.get(true)).isCloseTo(50 * 4.6 / 5.6, within(4.0));
        assertThat(gains.get(false)).isCloseTo(0, within(4.0));
    }

    @Test
    void tellsWhichCallerOfALeaderMatters() {
        var model = new Model()
                .with(1, "hash", "a.c:1", 0, 0.8, -1)
                .with(1, "hash", "b.c:2", 0, 0.2, -1)
                .with(2, 0, 1);
        Finding hash = finding(simulate(model, 15).ranking(), line(1));
        assertThat(hash.callSites())
                .extracting(site -> site.location().caller())
                .containsExactly("a.c:1", "b.c:2");
        assertThat(hash.callSites()).allMatch(site -> site.rank() == 0);
        assertThat(hash.callSites().get(0).gain().value()).isCloseTo(20, within(1.5));
    }

    @Test
    void lengthensWindowsWhereAQueueHidesTheLimit() {
        var model = new Model().with(1, 0, 2).with(11, 1, 1.7);
        model.queueNanos = 2e8;
        Finding finding = simulate(model, 40).ranking().findings().get(0);
        assertThat(finding.gain().value()).isCloseTo(15, within(2.0)); // short windows say 50
        assertThat(finding.caveats()).anyMatch(caveat -> caveat.contains("queue"));
    }

    @Test
    void stopsOnceConfidentAndALaterRunKnowsItAtOnce() {
        Simulation first = new Simulation(Model.uneven(2), 1, CALM)
                .run(120, new Scheduler(List.of(), true, Profile.EMPTY, Simulation.RUN, new Random(1)));
        assertThat(first.seconds()).isBetween(2.0, 30.0);
        assertThat(first.ranking().settled()).isTrue();
        assertThat(new Scheduler(List.of(), true, first.profile(), Simulation.RUN, new Random(1)).settled())
                .isTrue();
    }

    @Test
    void aLaterRunRefinesTheLeadersWithoutScreeningAgain() {
        Profile history = simulate(Model.uneven(2), 6).profile();
        Simulation later = new Simulation(Model.uneven(2), 2, CALM)
                .run(2, new Scheduler(List.of(), false, history, Simulation.RUN, new Random(1)));
        assertThat(later.trials)
                .filteredOn(trial -> trial.location().equals(line(1)))
                .isNotEmpty()
                .noneMatch(trial -> trial.stage() == Experiment.Stage.SCREEN);
    }

    @Test
    void wholeRunsMixBaselinesWithTheHottestLine() {
        Scheduler scheduler = scheduler(List.of());
        assertThat(scheduler.nextWholeRun()).isEmpty();
        scheduler.observe(tally(20, 20));
        List<Integer> speedups = new ArrayList<>();
        for (int i = 0; i < 6; i++)
            speedups.add(scheduler.nextWholeRun().orElseThrow().instrument().changePercent());
        assertThat(speedups).containsExactly(0, 50, 50, 0, 50, 50);
    }
}
