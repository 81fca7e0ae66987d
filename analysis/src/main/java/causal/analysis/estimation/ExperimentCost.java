package causal.analysis.estimation;

import causal.core.Experiment;
import causal.core.Location;
import java.util.List;
import java.util.Map;

/** What the experiments added to a run: the pauses that did not come back as a saving, and the controls' cost. */
final class ExperimentCost {
    private ExperimentCost() {}

    static double nanos(Evidence evidence, SampledTime sampled, Map<Location, Stalls.Tamed> tamed) {
        double paused = 0;
        double lost = 0;
        for (var entry : evidence.dossiers.entrySet()) {
            Stalls.Tamed contrasts = tamed.get(entry.getKey());
            double recovered = contrasts == null ? 0 : pauseRecovered(contrasts.contrasts());
            double lostInControls = shareLost(entry.getValue().controls);
            double lostInSelfTests = shareLost(entry.getValue().selfTests);
            for (Experiment experiment : entry.getValue().experiments) {
                paused += experiment.pauseNanos();
                lost += experiment.isControl()
                        ? (experiment.isSelfTest() ? lostInSelfTests : lostInControls) * experiment.wallNanos()
                        : (1 - recovered) * experiment.pauseNanos();
            }
        }
        // The tallies hold the lead-ins too.
        return paused > 0 ? lost * sampled.pauseNanos / paused : 0;
    }

    /** Of the windows' real time. */
    private static double shareLost(List<Contrast> contrasts) {
        double lost = contrasts.stream()
                .mapToDouble(contrast -> contrast.pauseNanos() - contrast.savedNanos())
                .sum();
        return lost > 0
                ? lost
                        / (lost
                                + contrasts.stream()
                                        .mapToDouble(Contrast::baseNanos)
                                        .sum())
                : 0;
    }

    private static double pauseRecovered(List<Contrast> contrasts) {
        double paused = contrasts.stream().mapToDouble(Contrast::pauseNanos).sum();
        double saved = contrasts.stream().mapToDouble(Contrast::savedNanos).sum();
        return paused > 0 ? Math.max(-1, Math.min(1.5, saved / paused)) : 0;
    }
}
