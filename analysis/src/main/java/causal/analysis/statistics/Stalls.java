package causal.analysis.statistics;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.math3.stat.descriptive.rank.Percentile;

/**
 * Limits what one disturbed window can do to a figure. A stall is as likely to hit a baseline as the experiment beside
 * it, so pulling both kinds of outlier in by the same rule costs no bias. Outliers that lean one way are the location's
 * own doing, and are left alone.
 */
final class Stalls {
    private static final double LIMIT_DEVIATIONS = 2.5;
    private static final double UPPER_QUARTILE_DEVIATIONS = 1.15;
    private static final double LEANING_DEVIATIONS = 1.9;
    private static final int MIN_FOR_MEDIAN = 3;

    /** @param keptShare of the contrasts, the share left as they were; the variance is understated by its square */
    record Tamed(List<Contrast> contrasts, double keptShare) {}

    private final double blankDeviation;
    private final Scatter blankScatter;

    Stalls(List<Contrast> blanks) {
        double[] sizes = blanks.stream()
                .mapToDouble(blank -> Math.abs(blank.savedNanos()) / Math.sqrt(blank.noiseNanos()))
                .toArray();
        blankDeviation = deviation(sizes);
        double squares = 0;
        for (double size : sizes) squares += Math.pow(Math.min(size, LIMIT_DEVIATIONS * blankDeviation), 2);
        blankScatter = new Scatter(squares, sizes.length);
    }

    /** The noise between baselines. */
    Scatter blankScatter() {
        return blankScatter;
    }

    Tamed tame(List<Contrast> contrasts, double share) {
        if (contrasts.size() < MIN_FOR_MEDIAN) return new Tamed(contrasts, 1);
        Map<Integer, List<Contrast>> levels = new HashMap<>();
        for (Contrast contrast : contrasts) {
            levels.computeIfAbsent(contrast.speedupPercent(), key -> new ArrayList<>())
                    .add(contrast);
        }
        double overall = medianSlope(contrasts, share);
        Map<Integer, Double> slopes = new HashMap<>();
        levels.forEach((speedup, level) -> {
            if (level.size() >= MIN_FOR_MEDIAN) slopes.put(speedup, medianSlope(level, share));
        });
        double[] expected = new double[contrasts.size()];
        double[] sizes = new double[contrasts.size()];
        for (int i = 0; i < sizes.length; i++) {
            Contrast contrast = contrasts.get(i);
            expected[i] = slopes.getOrDefault(contrast.speedupPercent(), overall) * dose(contrast, share);
            sizes[i] = Math.abs(contrast.savedNanos() - expected[i]) / Math.sqrt(contrast.noiseNanos());
        }
        double limit = LIMIT_DEVIATIONS * Math.max(blankDeviation, deviation(sizes));
        List<Contrast> tamed = new ArrayList<>(sizes.length);
        int kept = 0;
        int lean = 0;
        for (int i = 0; i < sizes.length; i++) {
            Contrast contrast = contrasts.get(i);
            // A level too thin for a median of its own may lie off the straight line for good reason.
            double bend = slopes.containsKey(contrast.speedupPercent()) ? 0 : Math.abs(expected[i]);
            double reach = limit * Math.sqrt(contrast.noiseNanos()) + bend;
            double residual = contrast.savedNanos() - expected[i];
            if (Math.abs(residual) <= reach) {
                kept++;
                tamed.add(contrast);
            } else {
                lean += residual > 0 ? 1 : -1;
                tamed.add(contrast.withSavedNanos(expected[i] + Math.copySign(reach, residual)));
            }
        }
        boolean leans = Math.abs(lean) > LEANING_DEVIATIONS * Math.sqrt(sizes.length - kept);
        return leans ? new Tamed(contrasts, 1) : new Tamed(tamed, (double) kept / sizes.length);
    }

    private static double dose(Contrast contrast, double share) {
        return contrast.speedupPercent() * contrast.exposureNanos(share);
    }

    /** The median of saving over dose, weighted by exposure. */
    private static double medianSlope(List<Contrast> contrasts, double share) {
        List<Contrast> sorted = contrasts.stream()
                .filter(contrast -> contrast.exposureNanos(share) > 0)
                .sorted(Comparator.comparingDouble(contrast -> contrast.savedNanos() / dose(contrast, share)))
                .toList();
        double left = sorted.stream().mapToDouble(c -> c.exposureNanos(share)).sum() / 2;
        for (Contrast contrast : sorted) {
            left -= contrast.exposureNanos(share);
            if (left <= 0) return contrast.savedNanos() / dose(contrast, share);
        }
        return 0;
    }

    private static double deviation(double[] sizes) {
        if (sizes.length == 0) return 0;
        return new Percentile(75)
                        .withEstimationType(Percentile.EstimationType.R_1)
                        .evaluate(sizes)
                / UPPER_QUARTILE_DEVIATIONS;
    }
}
