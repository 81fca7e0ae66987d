package causal.analysis.estimation;

import causal.core.Experiment;
import java.util.List;

/**
 * An experiment set against the baseline beside it. Every time is what {@code n0 n1 / (n0 + n1)} visits took, as in
 * Mantel and Haenszel's estimator. That treats the two windows alike, so a change of phase between them is as likely to
 * add as to subtract, and it stays finite when one of them has no visit.
 *
 * @param block equal for contrasts that share a baseline
 * @param baseNanos what those visits took in the baseline
 * @param savedNanos how much less they took in the experiment
 * @param selectedNanos what they spent in the location
 * @param baselineNoise the share of the variance that comes from the baseline
 * @param wallNanos the length of the experiment's window, unscaled
 */
record Contrast(
        int speedupPercent,
        Experiment.Stage stage,
        long block,
        double baseNanos,
        double savedNanos,
        double selectedNanos,
        double pauseNanos,
        double baselineNoise,
        long wallNanos) {

    /** The experiments are at one speedup; they and the baseline have at least one visit between them. */
    static Contrast of(List<Experiment> experiments, Amount tried, Amount baseline, long block) {
        double selected = 0;
        double pause = 0;
        long wall = 0;
        for (Experiment experiment : experiments) {
            selected += experiment.selectedNanos();
            pause += experiment.pauseNanos();
            wall += experiment.wallNanos();
        }
        double scale = baseline.count() / (baseline.count() + tried.count());
        double base = baseline.nanos() * (1 - scale);
        Experiment first = experiments.get(0);
        return new Contrast(
                first.isSelfTest() ? first.instrument().speedupPercent() : first.changePercent(),
                first.stage(),
                block,
                base,
                base - tried.nanos() * scale,
                selected * scale,
                pause * scale,
                1 - scale,
                wall / experiments.size());
    }

    /** The variance of {@link #savedNanos} is taken to be proportional to this. */
    double noiseNanos() {
        return Math.max(1, Math.max(baseNanos, (baseNanos - savedNanos) / 2));
    }

    /**
     * How much of the program's usual running the experiment stands for: the saving over this is the gain. Where the
     * location's share of the whole run is known, it goes by the time spent there. That corrects for phases, and
     * cancels the luck of sampling too, since the pauses followed the same samples.
     *
     * @param share the location's time over the metric's, or 0 when unknown
     */
    double exposureNanos(double share) {
        return share > 0 ? selectedNanos / share : baseNanos;
    }

    Contrast times(double weight) {
        return new Contrast(
                speedupPercent,
                stage,
                block,
                weight * baseNanos,
                weight * savedNanos,
                weight * selectedNanos,
                weight * pauseNanos,
                baselineNoise,
                wallNanos);
    }

    /** A slowdown's cost, read as the gain of an equal speedup. That holds where the curve has no knee. */
    Contrast mirrored() {
        return new Contrast(
                -speedupPercent, stage, -block, baseNanos, -savedNanos, selectedNanos, 0, baselineNoise, wallNanos);
    }

    Contrast withSavedNanos(double nanos) {
        return new Contrast(
                speedupPercent, stage, block, baseNanos, nanos, selectedNanos, pauseNanos, baselineNoise, wallNanos);
    }
}
