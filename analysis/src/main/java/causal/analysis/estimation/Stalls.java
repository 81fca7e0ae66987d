package causal.analysis.estimation;

import java.util.ArrayList;
import java.util.Arrays;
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
    /** About two thirds of normal noise lies within one deviation. */
    private static final double WITHIN_ONE_DEVIATION = 66;

    /** So many times past the limit, the two windows were not in the same state, and their contrast is dropped. */
    private static final double GROSS = 2;

    private static final double LEANING_DEVIATIONS = 2.2;
    /** By how much more than their number the outliers must share in the location's time, to be its own bursts. */
    private static final double BURST_EXCESS = 0.2;

    private static final int MIN_FOR_MEDIAN = 5;
    private static final int MIN_CONTRASTS = 3;

    /** @param keptShare of the contrasts, the share left as they were; the variance is understated by its square */
    record Tamed(List<Contrast> contrasts, double keptShare) {}

    private final boolean isOfLatency;
    private final double blankDeviation;
    private final Scatter blankScatter;

    Stalls(List<Contrast> blanks, boolean isOfLatency) {
        this.isOfLatency = isOfLatency;
        double[] sizes = blanks.stream()
                .mapToDouble(blank -> Math.abs(blank.savedNanos()) / Math.sqrt(blank.noiseNanos()))
                .toArray();
        blankDeviation = deviation(sizes);
        double squares = 0;
        int kept = 0;
        double limit = LIMIT_DEVIATIONS * blankDeviation;
        for (double size : sizes) {
            if (size > GROSS * limit) continue;
            squares += Math.pow(Math.min(size, limit), 2);
            kept++;
        }
        blankScatter = new Scatter(squares, kept);
    }

    /** The noise between baselines. */
    Scatter blankScatter() {
        return blankScatter;
    }

    Tamed tame(List<Contrast> contrasts, double share) {
        if (contrasts.size() < MIN_CONTRASTS) return new Tamed(contrasts, 1);
        double[] expected = expectedSavings(contrasts, share);
        double[] sizes = new double[contrasts.size()];
        for (int i = 0; i < sizes.length; i++) {
            sizes[i] = Math.abs(contrasts.get(i).savedNanos() - expected[i])
                    / Math.sqrt(contrasts.get(i).noiseNanos());
        }
        double limit = LIMIT_DEVIATIONS * Math.max(blankDeviation, deviation(sizes));
        boolean mayDrop =
                Arrays.stream(sizes).filter(size -> size <= GROSS * limit).count() >= MIN_CONTRASTS;
        List<Contrast> tamed = new ArrayList<>(sizes.length);
        int kept = 0;
        int lean = 0;
        for (int i = 0; i < sizes.length; i++) {
            Contrast contrast = contrasts.get(i);
            if (sizes[i] <= limit) {
                kept++;
                tamed.add(contrast);
                continue;
            }
            double residual = contrast.savedNanos() - expected[i];
            lean += residual > 0 ? 1 : -1;
            if (sizes[i] <= GROSS * limit || !mayDrop) {
                tamed.add(contrast.withSavedNanos(expected[i] + residual * limit / sizes[i]));
            }
        }
        boolean leans = Math.abs(lean) > LEANING_DEVIATIONS * Math.sqrt(sizes.length - kept);
        return leans || (isOfLatency && areBursts(contrasts, sizes, limit))
                ? new Tamed(contrasts, 1)
                : new Tamed(tamed, (double) kept / tamed.size());
    }

    /** A location that runs rarely and long makes outliers of both kinds, which can hold most of a latency. */
    private static boolean areBursts(List<Contrast> contrasts, double[] sizes, double limit) {
        double all = contrasts.stream().mapToDouble(Contrast::selectedNanos).sum();
        double excess = 0;
        for (int i = 0; i < sizes.length; i++) {
            if (sizes[i] > limit) excess += contrasts.get(i).selectedNanos() - all / sizes.length;
        }
        return excess > BURST_EXCESS * all;
    }

    /** By each level's median; for a level too thin for that, whatever is nearest between a straight and a flat curve. */
    private static double[] expectedSavings(List<Contrast> contrasts, double share) {
        Map<Integer, List<Contrast>> levels = new HashMap<>();
        for (Contrast contrast : contrasts) {
            levels.computeIfAbsent(contrast.speedupPercent(), key -> new ArrayList<>())
                    .add(contrast);
        }
        Map<Integer, Double> slopes = new HashMap<>();
        levels.forEach((speedup, level) -> {
            if (level.size() >= MIN_FOR_MEDIAN) slopes.put(speedup, medianSlope(level, share));
        });
        double overall = medianSlope(contrasts, share);
        double[] expected = new double[contrasts.size()];
        for (int i = 0; i < expected.length; i++) {
            Contrast contrast = contrasts.get(i);
            int speedup = contrast.speedupPercent();
            expected[i] = slopes.getOrDefault(speedup, overall) * dose(contrast, share);
            if (speedup < 0 || slopes.containsKey(speedup)) continue;
            double flat = expected[i] * Prediction.REPORTED_SPEEDUP / speedup;
            expected[i] =
                    Math.max(Math.min(flat, expected[i]), Math.min(Math.max(flat, expected[i]), contrast.savedNanos()));
        }
        return expected;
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
        return new Percentile(WITHIN_ONE_DEVIATION)
                .withEstimationType(Percentile.EstimationType.R_1)
                .evaluate(sizes);
    }
}
