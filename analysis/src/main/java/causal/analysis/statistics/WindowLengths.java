package causal.analysis.statistics;

import java.util.List;

/** Finds results that depend on the window's length: a deep queue hides a limit until it has filled or drained. */
final class WindowLengths {
    private static final double LONGER = 2.5;
    private static final double STANDARD_ERRORS = 3.5;
    /** A difference in gain smaller than this, or than a fifth of the gain, is not worth losing experiments over. */
    private static final double MIN_DIFFERENCE = 0.02;

    private static final double MIN_RELATIVE_DIFFERENCE = 0.2;
    private static final int MIN_SHORT = 3;
    private static final int MIN_LONG = 2;

    private WindowLengths() {}

    /** The contrasts, less the short ones if longer ones disagree with them. */
    static List<Contrast> longEnough(List<Contrast> contrasts, double share, Scatter blank) {
        List<Contrast> kept = contrasts;
        long longest = contrasts.stream().mapToLong(Contrast::wallNanos).max().orElse(0);
        long shortest = contrasts.stream().mapToLong(Contrast::wallNanos).min().orElse(0);
        for (double bound = LONGER * Math.max(1, shortest); bound < longest; bound *= LONGER) {
            double least = bound;
            List<Contrast> longer =
                    kept.stream().filter(c -> c.wallNanos() >= least).toList();
            List<Contrast> shorter =
                    kept.stream().filter(c -> c.wallNanos() < least).toList();
            if (disagree(shorter, longer, share, blank)) kept = longer;
        }
        return kept;
    }

    private static boolean disagree(List<Contrast> shorter, List<Contrast> longer, double share, Scatter blank) {
        List<Contrast> brief = atReportedSpeedup(shorter);
        List<Contrast> lasting = atReportedSpeedup(longer);
        if (brief.size() < MIN_SHORT || lasting.size() < MIN_LONG) return false;
        var first = new PairedLevels(new Stalls.Tamed(brief, 1), share);
        var second = new PairedLevels(new Stalls.Tamed(lasting, 1), share);
        Measurements a = first.measurements(new Level(0), blank);
        Measurements b = second.measurements(new Level(0), first.scatter().plus(blank));
        Level one = a.levels().get(0);
        Level other = b.levels().get(0);
        if (one.exposureNanos <= 0 || other.exposureNanos <= 0) return false;
        double variance = a.covariance()[0][0] / Math.pow(one.exposureNanos, 2)
                + b.covariance()[0][0] / Math.pow(other.exposureNanos, 2);
        return differ(one.gain(), other.gain(), variance);
    }

    /** Whether two gains, as fractions, differ both clearly and enough to matter. */
    static boolean differ(double brief, double lasting, double variance) {
        double least = Math.max(MIN_DIFFERENCE, MIN_RELATIVE_DIFFERENCE * Math.abs(brief));
        return Math.abs(brief - lasting) > Math.max(least, STANDARD_ERRORS * Math.sqrt(variance));
    }

    private static List<Contrast> atReportedSpeedup(List<Contrast> contrasts) {
        return contrasts.stream()
                .filter(contrast -> contrast.speedupPercent() == Prediction.REPORTED_SPEEDUP)
                .toList();
    }
}
