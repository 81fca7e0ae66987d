package causal.analysis.estimation;

import java.util.List;

/** Deals with windows of mixed lengths. A deep queue hides a limit from those that end before it fills or drains. */
final class WindowLengths {
    private static final double LONGER = 2.5;
    private static final double CHANCE = 0.005;
    /** A difference in gain smaller than this, or than a fifth of the gain, is not worth losing experiments over. */
    private static final double MIN_DIFFERENCE = 0.02;

    private static final double MIN_RELATIVE_DIFFERENCE = 0.2;
    private static final double SAME_PHASE = 0.25;
    private static final int MIN_CONTRASTS = 4;
    /** Drift keeps a long window from being as much better as it is longer. */
    private static final double MOST_WEIGHT = 2;

    private WindowLengths() {}

    /** The contrasts, less the short ones if longer ones disagree with them. */
    static List<Contrast> longEnough(List<Contrast> contrasts, double share) {
        List<Contrast> kept = contrasts;
        long longest = contrasts.stream().mapToLong(Contrast::wallNanos).max().orElse(0);
        long shortest = contrasts.stream().mapToLong(Contrast::wallNanos).min().orElse(0);
        for (double bound = LONGER * Math.max(1, shortest); bound < longest; bound *= Math.sqrt(LONGER)) {
            double least = bound;
            List<Contrast> longer =
                    kept.stream().filter(c -> c.wallNanos() >= least).toList();
            List<Contrast> shorter =
                    kept.stream().filter(c -> c.wallNanos() < least).toList();
            if (disagree(atReportedSpeedup(shorter), atReportedSpeedup(longer), share)) kept = longer;
        }
        return kept;
    }

    /** The contrasts, with none that weighs much more than the usual one. */
    static List<Contrast> evened(List<Contrast> contrasts) {
        if (contrasts.isEmpty()) return contrasts;
        long[] lengths =
                contrasts.stream().mapToLong(Contrast::wallNanos).sorted().toArray();
        double most = MOST_WEIGHT * lengths[lengths.length / 2];
        return contrasts.stream()
                .map(contrast -> contrast.wallNanos() > most ? contrast.times(most / contrast.wallNanos()) : contrast)
                .toList();
    }

    private static boolean disagree(List<Contrast> brief, List<Contrast> longer, double share) {
        if (brief.size() < MIN_CONTRASTS) return false;
        double usual = shareIn(brief);
        List<Contrast> lasting =
                longer.stream().filter(contrast -> isInPhase(contrast, usual)).toList();
        if (lasting.size() < MIN_CONTRASTS || 3 * lasting.size() < 2 * longer.size()) return false;
        Measurements a = pooled(brief, share);
        Measurements b = pooled(lasting, share);
        Level one = a.levels().get(0);
        Level other = b.levels().get(0);
        if (one.exposureNanos <= 0 || other.exposureNanos <= 0 || !matters(one.gain(), other.gain())) return false;
        double variance = a.covariance()[0][0] / Math.pow(one.exposureNanos, 2)
                + b.covariance()[0][0] / Math.pow(other.exposureNanos, 2);
        double errors = Math.abs(one.gain() - other.gain()) / Math.sqrt(variance + Double.MIN_NORMAL);
        return Math.max(a.scatter().chanceAbove(errors), b.scatter().chanceAbove(errors)) < CHANCE / 2;
    }

    /** The sign of the last pair's difference from the earlier ones, or 0 if it is slight or in doubt. */
    static int disagreementOfLast(List<Contrast> contrasts, double share) {
        List<Contrast> all = atReportedSpeedup(contrasts);
        int first = all.size();
        while (first > 0
                && all.get(first - 1).block() == all.get(all.size() - 1).block()) first--;
        List<Contrast> lasting = all.subList(first, all.size());
        // An earlier long pair would blur the short ones.
        List<Contrast> brief = all.subList(0, first).stream()
                .filter(each -> 2 * each.wallNanos() < lasting.get(0).wallNanos())
                .toList();
        if (brief.size() < 2 || !lasting.stream().allMatch(each -> isInPhase(each, shareIn(brief)))) return 0;
        Measurements earlier = pooled(brief, share);
        Level one = earlier.levels().get(0);
        Level other = pooled(lasting, share).levels().get(0);
        // Drift makes a long pair about as noisy as one short experiment.
        double error = Math.sqrt(earlier.covariance()[0][0] * (brief.size() + 1)) / one.exposureNanos;
        double difference = other.gain() - one.gain();
        return Math.abs(difference) > 2 * error && matters(one.gain(), other.gain())
                ? (int) Math.signum(difference)
                : 0;
    }

    private static double shareIn(List<Contrast> contrasts) {
        return contrasts.stream().mapToDouble(Contrast::selectedNanos).sum()
                / contrasts.stream().mapToDouble(Contrast::baseNanos).sum();
    }

    private static Measurements pooled(List<Contrast> contrasts, double share) {
        return new PairedLevels(new Stalls.Tamed(evened(contrasts), 1), share).measurements(new Level(0), Scatter.NONE);
    }

    /** Long windows also disagree by running into another phase, where the location has another share of the time. */
    private static boolean isInPhase(Contrast contrast, double usualShare) {
        double expected = usualShare * contrast.baseNanos();
        return Math.abs(contrast.selectedNanos() - expected) <= SAME_PHASE * expected;
    }

    /** Whether two gains, as fractions, differ by enough to matter. */
    private static boolean matters(double brief, double lasting) {
        return Math.abs(brief - lasting) > Math.max(MIN_DIFFERENCE, MIN_RELATIVE_DIFFERENCE * Math.abs(brief));
    }

    private static List<Contrast> atReportedSpeedup(List<Contrast> contrasts) {
        return contrasts.stream()
                .filter(contrast -> contrast.speedupPercent() == Prediction.REPORTED_SPEEDUP)
                .toList();
    }
}
