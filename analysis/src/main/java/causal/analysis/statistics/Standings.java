package causal.analysis.statistics;

import causal.core.Experiment;
import causal.core.Location;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Rough gains from running sums, cheap enough to steer by after every window. They take every curve to be straight and
 * use every experiment, so they are no figures to report: {@link Analysis} gives those.
 */
public final class Standings {
    private static final double FIRST_GUESS_OF_NOISE = 0.03;
    private static final double STALL_DEVIATIONS = 3;
    private static final double CLEAR_ERRORS = 2.5;
    /** More than the report asks for, so that it agrees though it counts differently. */
    private static final double CONTROL_ERRORS = 4;

    private static final int MIN_CONTROLS = 5;

    /** A gain in percent at the reported speedup, with its standard error, which is infinite when nothing is known. */
    public record Standing(double gain, double error) {}

    /** A line through the origin: saving against the time that the speedup removed from the location. */
    private static final class Slope {
        int count;
        double saved;
        double removed;
        double noise;
        double savedSquares;
        double products;
        double removedSquares;

        void add(double savedNanos, double removedNanos, double noiseNanos) {
            count++;
            saved += savedNanos;
            removed += removedNanos;
            noise += noiseNanos;
            savedSquares += savedNanos * savedNanos / noiseNanos;
            products += savedNanos * removedNanos / noiseNanos;
            removedSquares += removedNanos * removedNanos / noiseNanos;
        }

        double value() {
            return removed == 0 ? 0 : saved / removed;
        }

        double savedVariance(double usualVariance) {
            double slope = value();
            double squares = Math.max(0, savedSquares - 2 * slope * products + slope * slope * removedSquares);
            double borrowed = PairedLevels.BORROWED_FREEDOM;
            return noise * (squares + borrowed * usualVariance) / (Math.max(0, count - 1) + borrowed);
        }

        double error(double usualVariance) {
            return removed == 0
                    ? Double.POSITIVE_INFINITY
                    : Math.sqrt(savedVariance(usualVariance)) / Math.abs(removed);
        }
    }

    private final Gauge gauge;
    private final Map<Location, Slope> speedups = new HashMap<>();
    private final Map<Location, Slope> atReportedSpeedup = new HashMap<>();
    private final Map<Location, Slope> controls = new HashMap<>();
    private Amount baselines = Amount.NONE;
    private Amount lastBaseline = Amount.NONE;
    private Scatter blanks = Scatter.NONE;
    private double savedNanos;
    private double pausedNanos;

    /** For a throughput or a mean latency. */
    public Standings(Metric metric) {
        gauge = new Gauge(metric);
    }

    /** Takes the experiments of one pair. */
    public void add(List<Experiment> pair) {
        Amount baseline = baselineOf(pair);
        for (Experiment experiment : pair) {
            Amount amount = gauge.read(List.of(experiment));
            if (experiment.speedupPercent() == 0) {
                addBaseline(experiment, amount);
            } else if (baseline.count() > 0) {
                add(experiment.location(), Contrast.of(List.of(experiment), amount, baseline, 0));
            }
        }
    }

    private Amount baselineOf(List<Experiment> pair) {
        List<Experiment> own = new ArrayList<>();
        for (Experiment experiment : pair) {
            if (experiment.speedupPercent() == 0) own.add(experiment);
        }
        return own.isEmpty() ? baselines : gauge.read(own);
    }

    private void addBaseline(Experiment experiment, Amount amount) {
        if (amount.count() == 0) return;
        if (lastBaseline.count() > 0) {
            Contrast blank = Contrast.of(List.of(experiment), amount, lastBaseline, 0);
            double square = Math.pow(blank.savedNanos(), 2) / blank.noiseNanos();
            if (blanks.freedom() == 0) blanks = new Scatter(Math.pow(FIRST_GUESS_OF_NOISE, 2) * blank.noiseNanos(), 1);
            double most = STALL_DEVIATIONS * STALL_DEVIATIONS * blanks.variance();
            blanks = blanks.worthAtMost(30).plus(new Scatter(Math.min(square, most), 1));
        }
        lastBaseline = amount;
        baselines = baselines.plus(amount);
    }

    private void add(Location location, Contrast contrast) {
        double removed = removedNanos(contrast);
        double saved = contrast.savedNanos();
        if (gauge.isThroughput()) {
            // Anything outside what the speedup can explain, give or take the usual noise, is a stall.
            double slack = STALL_DEVIATIONS * Math.sqrt(usualVariance(contrast.noiseNanos()) * contrast.noiseNanos());
            saved = Math.max(Math.min(0, removed) - slack, Math.min(Math.max(0, removed) + slack, saved));
        }
        if (contrast.speedupPercent() < 0) {
            slope(controls, location).add(saved, removed, contrast.noiseNanos());
            return;
        }
        slope(speedups, location).add(saved, removed, contrast.noiseNanos());
        if (contrast.speedupPercent() == Prediction.REPORTED_SPEEDUP) {
            slope(atReportedSpeedup, location).add(saved, removed, contrast.noiseNanos());
        }
        savedNanos += saved;
        pausedNanos += contrast.pauseNanos();
    }

    private static double removedNanos(Contrast contrast) {
        return contrast.selectedNanos() * contrast.speedupPercent() / 100;
    }

    private static Slope slope(Map<Location, Slope> slopes, Location location) {
        Slope slope = slopes.get(location);
        if (slope == null) {
            slope = new Slope();
            slopes.put(location, slope);
        }
        return slope;
    }

    private double usualVariance(double noiseNanos) {
        return blanks.freedom() > 0 ? blanks.variance() : FIRST_GUESS_OF_NOISE * FIRST_GUESS_OF_NOISE * noiseNanos;
    }

    private double usualVariance(Slope slope) {
        return usualVariance(slope.noise / slope.count);
    }

    /** What a stretch of the run would have cost by this metric with no experiment: the whole that shares are of. */
    public double usualNanos(double wallNanos, double pauseNanos, double visits) {
        if (!gauge.isThroughput() && baselines.count() > 0) return visits * baselines.nanosEach();
        double recovered = pausedNanos > 0 ? Math.max(0, Math.min(1, savedNanos / pausedNanos)) : 0;
        return wallNanos - pauseNanos * (1 - recovered);
    }

    /** The share is the location's sampled time over {@link #usualNanos}. */
    public Standing of(Location location, double share) {
        Slope slope = speedups.get(location);
        if (slope == null || share <= 0) return new Standing(0, Double.POSITIVE_INFINITY);
        double scale = Prediction.REPORTED_SPEEDUP * share;
        double value = gauge.isThroughput() ? Math.min(1, slope.value()) : slope.value();
        return new Standing(scale * value, scale * slope.error(usualVariance(slope)));
    }

    /**
     * Whether this pair of long windows says the location gains more (1) or less (-1) than its earlier, shorter ones
     * did, or about the same (0).
     */
    public int compare(List<Experiment> pair, Location location, double share) {
        Slope brief = atReportedSpeedup.get(location);
        Amount baseline = baselineOf(pair);
        if (brief == null || baseline.count() == 0) return 0;
        double usualShare = brief.removed * 100 / Prediction.REPORTED_SPEEDUP / brief.noise;
        var lasting = new Slope();
        for (Experiment experiment : pair) {
            if (experiment.speedupPercent() != Prediction.REPORTED_SPEEDUP) continue;
            Contrast contrast = Contrast.of(List.of(experiment), gauge.read(List.of(experiment)), baseline, 0);
            if (!WindowLengths.isInPhase(contrast, usualShare)) return 0;
            lasting.add(contrast.savedNanos(), removedNanos(contrast), contrast.noiseNanos());
        }
        if (lasting.removed == 0) return 0;
        double scale = share * Prediction.REPORTED_SPEEDUP / 100;
        double difference = lasting.value() - brief.value();
        // Drift makes a long pair about as noisy as one short experiment.
        double error = brief.error(usualVariance(brief)) * Math.sqrt(brief.count + 1);
        boolean differs = Math.abs(difference) > 2 * error
                && WindowLengths.matters(scale * brief.value(), scale * lasting.value());
        return differs ? (int) Math.signum(difference) : 0;
    }

    /** A latency gain is real under any load; a throughput gain is not. */
    public boolean needsControls() {
        return gauge.isThroughput();
    }

    /** Whether the controls so far show that the code limits the rate. */
    public boolean isLimitedByCode() {
        return !gauge.isThroughput() || limit() == LoadCheck.Limit.CODE;
    }

    /** Whether they show that the load does. */
    public boolean isLimitedByLoad() {
        return gauge.isThroughput() && limit() == LoadCheck.Limit.LOAD;
    }

    private LoadCheck.Limit limit() {
        LoadCheck check = LoadCheck.NONE;
        for (var entry : controls.entrySet()) {
            Slope gain = speedups.get(entry.getKey());
            if (gain == null || gain.value() < CLEAR_ERRORS * gain.error(usualVariance(gain))) continue;
            Slope cost = entry.getValue();
            double implied = -cost.removed * Math.min(1, gain.value());
            check = check.plus(
                    new LoadCheck(-cost.saved, implied, cost.savedVariance(usualVariance(cost)), cost.count));
        }
        return check.controls() < MIN_CONTROLS ? LoadCheck.Limit.UNKNOWN : check.limit(CONTROL_ERRORS);
    }
}
