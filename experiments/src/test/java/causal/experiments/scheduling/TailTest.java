package causal.experiments.scheduling;

import static org.assertj.core.api.Assertions.assertThat;

import causal.analysis.estimation.Metric;
import causal.analysis.verdicts.Analysis;
import causal.analysis.verdicts.Finding;
import causal.experiments.scheduling.QueueSimulation.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The scheduler and the report together, on a server whose 99th percentile is set by one rare line among hotter ones. */
class TailTest {
    private static final Metric P99 = new Metric(QueueSimulation.POINT, Metric.Measure.P99_LATENCY);
    private static final int RARE_LINE = 9;
    private static final int RUNS = 20;
    private static final int SECONDS = 30;

    @ParameterizedTest(name = "{0}")
    @CsvSource({
        "a slow path, 0.02, 2, 0, 18",
        "a pause, 0.008, 8, 0, 18",
        "a pause on a machine that stalls, 0.008, 8, 0.0005, 7",
        "a long pause, 0.002, 30, 0, 13",
        "only the machine's stalls, 0.02, 0.3, 0.005, 0"
    })
    void findsTheRareLineAndClaimsNoGainThatIsNotThere(
            String name, double chance, double milliseconds, double stallChance, int fewestFound) {
        List<Step> steps =
                new ArrayList<>(List.of(new Step(0, stallChance, 12), new Step(RARE_LINE, chance, milliseconds)));
        for (int line = 1; line <= 4; line++) steps.add(new Step(line, 1, 0.025 * line));
        Map<Object, Double> truths = steps.stream()
                .collect(Collectors.toMap(
                        step -> Model.line(step.line()), step -> QueueSimulation.truth(steps, step.line())));
        int found = 0;
        int figures = 0;
        int missed = 0;
        int falseGains = 0;
        for (int seed = 1; seed <= RUNS; seed++) {
            for (Finding finding : Analysis.rank(new QueueSimulation(steps, seed).run(SECONDS), P99)
                    .findings()) {
                if (finding.gain() == null || !truths.containsKey(finding.location())) continue;
                double truth = truths.get(finding.location());
                figures++;
                if (truth < finding.gain().low() || truth > finding.gain().high()) missed++;
                if (finding.pays() && finding.gain().value() > truth + 20) falseGains++;
                if (finding.pays() && finding.rank() == 1 && finding.location().equals(Model.line(RARE_LINE))) found++;
            }
        }
        assertThat(found).isGreaterThanOrEqualTo(fewestFound);
        assertThat(missed).as("intervals that miss the truth").isLessThanOrEqualTo(figures / 20);
        assertThat(falseGains).isLessThanOrEqualTo(RUNS / 20);
    }
}
