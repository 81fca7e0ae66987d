package causal.analysis.estimation;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Pools one location's contrasts by speedup. */
final class PairedLevels {
    /** How many degrees of freedom the noise seen at other locations counts for. */
    static final double BORROWED_FREEDOM = 10;

    private final List<Contrast> contrasts;
    private final double keptShare;
    private final Map<Integer, Level> levels = new TreeMap<>();
    private final Scatter scatter;

    PairedLevels(Stalls.Tamed tamed, double share) {
        contrasts = tamed.contrasts();
        keptShare = tamed.keptShare();
        for (Contrast contrast : contrasts) {
            Level level = levelOf(contrast);
            level.add(contrast.savedNanos(), contrast.exposureNanos(share), contrast.noiseNanos());
            level.addSingleGain(contrast.savedNanos(), contrast.baseNanos());
        }
        double squares = 0;
        double freedom = 0;
        for (Contrast contrast : contrasts) {
            Level level = levelOf(contrast);
            double exposure = contrast.exposureNanos(share);
            double weight = level.exposureNanos > 0 ? exposure / level.exposureNanos : 0;
            double residual = contrast.savedNanos() - level.gain() * exposure;
            squares += residual * residual / contrast.noiseNanos();
            // The residual's expected square: less than the noise, since the level's gain was fitted to it.
            freedom += 1 - 2 * weight + weight * weight * level.noiseNanos / contrast.noiseNanos();
        }
        scatter = new Scatter(squares, Math.max(0, freedom));
    }

    private Level levelOf(Contrast contrast) {
        return levels.computeIfAbsent(contrast.speedupPercent(), Level::new);
    }

    Scatter scatter() {
        return scatter;
    }

    Measurements measurements(Level baseline, Scatter elsewhere) {
        Scatter pooled = scatter.plus(elsewhere.worthAtMost(BORROWED_FREEDOM));
        double variance = pooled.variance() / (keptShare * keptShare);
        List<Level> rising = new ArrayList<>(levels.values());
        double[][] covariance = new double[rising.size()][rising.size()];
        int blockStart = 0;
        for (int i = 0; i < contrasts.size(); i++) {
            Contrast one = contrasts.get(i);
            int row = rising.indexOf(levelOf(one));
            covariance[row][row] += variance * one.noiseNanos();
            if (one.block() != contrasts.get(blockStart).block()) blockStart = i;
            for (Contrast other : contrasts.subList(blockStart, i)) {
                int column = rising.indexOf(levelOf(other));
                double shared = variance * Math.sqrt(fromBaseline(one) * fromBaseline(other));
                covariance[row][column] += shared;
                covariance[column][row] += shared;
            }
        }
        return new Measurements(baseline, rising, covariance, pooled, 0, 0);
    }

    private static double fromBaseline(Contrast contrast) {
        return contrast.noiseNanos() * contrast.baselineNoise();
    }
}
