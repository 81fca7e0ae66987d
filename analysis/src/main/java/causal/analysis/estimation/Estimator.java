package causal.analysis.estimation;

import causal.core.Experiment;
import causal.core.Location;
import causal.core.LocationInfo;
import causal.core.Profile;
import causal.core.Run;
import causal.core.Throughput;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Estimates what each location's experiments show, for the report and for the scheduler alike. It chooses which of them
 * count and by which method, and pools them by speedup. The report has a curve fitted to that; the scheduler, which asks
 * after nearly every pair, takes a straight line.
 */
public final class Estimator {
    private static final int MIN_REFINED = 5;
    private static final int MIN_UNPAIRED_WINDOWS = 5;
    private static final int MIN_UNPAIRED_BASELINES = 3;
    private static final int MIN_SELECTED_SAMPLES = 3;
    /** The delay model is not exact, however long it is sampled. */
    private static final double MODEL_ERROR = 0.002;

    private static final double MODEL_SCALE_ERROR = 0.01;
    /** Across hosts all code is slowed, and the messages' time is only estimated. */
    private static final double HOSTS_ERROR = 0.015;

    private static final double HOSTS_SCALE_ERROR = 0.05;
    /** A percentile moves in steps of one histogram bucket. */
    private static final double BUCKET_ERROR = 0.01;

    public final Evidence evidence;
    private final Map<Location, Standing> standings = new HashMap<>();
    /** Only the stretches of the runs that the metric covers. */
    public final SampledTime sampled;

    private final UnpairedLevels.Reference allBaselines;
    private final Stalls stalls;
    /** What the sampled stretches would have cost, by this metric, with no experiment running. */
    private final double usualNanos;

    private final Map<Location, PairedLevels> paired = new HashMap<>();
    private final Set<Location> slowToSettle = new HashSet<>();
    private final Scatter commonScatter;
    private final boolean spansHosts;

    /** A straight line's gain in percent at the reported speedup. Its standard error is infinite if nothing is known. */
    public record Standing(double gain, double error) {
        public static final Standing UNKNOWN = new Standing(0, Double.POSITIVE_INFINITY);
    }

    public Estimator(Profile profile, Metric metric) {
        this(
                new Evidence(profile.runs(), new Gauge(metric)),
                profile.locations().values(),
                null);
    }

    /** For a run that goes on, whose samples have been added up as they came. */
    public Estimator(List<Run> runs, Metric metric, SampledTime soFar) {
        this(new Evidence(runs, new Gauge(metric)), List.of(), soFar);
    }

    private Estimator(Evidence evidence, Collection<LocationInfo> locations, @Nullable SampledTime soFar) {
        this.evidence = evidence;
        String point = evidence.gauge.metric().point();
        spansHosts = evidence.runs.stream().anyMatch(run -> run.info().hosts() > 1);
        sampled = soFar != null
                ? soFar
                : point.equals(Throughput.WORK)
                        ? SampledTime.ofAll(evidence.runs)
                        : SampledTime.whileVisited(evidence.runs, point);
        locations.forEach(sampled::define);
        allBaselines = UnpairedLevels.Reference.of(evidence.baselines, evidence.gauge);
        stalls = new Stalls(evidence.blanks);
        Map<Location, Stalls.Tamed> tamed = new HashMap<>();
        double roughNanos = evidence.gauge.isThroughput()
                ? sampled.wallNanos - sampled.pauseNanos / 2
                : sampled.requestsAt(point) * allBaselines.nanosEach();
        evidence.dossiers.forEach((location, dossier) -> {
            if (!dossier.isPaired()) return;
            double share = share(location, dossier, roughNanos);
            List<Contrast> settled = WindowLengths.longEnough(dossier.contrasts, share);
            if (settled.size() < dossier.contrasts.size()) slowToSettle.add(location);
            tamed.put(location, stalls.tame(WindowLengths.evened(unbiased(settled)), share));
        });
        usualNanos = evidence.gauge.isThroughput() ? sampled.wallNanos - nanosLost(tamed) : roughNanos;
        Scatter common = stalls.blankScatter().worthAtMost(PairedLevels.BORROWED_FREEDOM);
        for (var entry : evidence.dossiers.entrySet()) {
            Stalls.Tamed contrasts = tamed.get(entry.getKey());
            if (contrasts == null) continue;
            var levels = new PairedLevels(contrasts, share(entry.getKey(), entry.getValue(), usualNanos));
            paired.put(entry.getKey(), levels);
            common = common.plus(levels.scatter().worthAtMost(PairedLevels.BORROWED_FREEDOM));
        }
        // Pauses add noise that baselines lack, but one noisy location must not blur all the others.
        double blank = stalls.blankScatter().variance();
        double variance =
                blank > 0 && blank < common.variance() ? Math.sqrt(blank * common.variance()) : common.variance();
        commonScatter = new Scatter(variance * common.freedom(), common.freedom());
    }

    /** What the experiments added to the run: the pauses that did not come back as a saving, and the controls' cost. */
    private double nanosLost(Map<Location, Stalls.Tamed> tamed) {
        double paused = 0;
        double lost = 0;
        for (var entry : evidence.dossiers.entrySet()) {
            Stalls.Tamed contrasts = tamed.get(entry.getKey());
            double recovered = contrasts == null ? 0 : pauseRecovered(contrasts.contrasts());
            for (Experiment experiment : entry.getValue().experiments) {
                paused += experiment.pauseNanos();
                lost += experiment.isControl()
                        ? Math.max(0, recovered) * experiment.selectedNanos() * -experiment.changePercent() / 100
                        : (1 - recovered) * experiment.pauseNanos();
            }
        }
        // The tallies hold the lead-ins too.
        return paused > 0 ? lost * sampled.pauseNanos / paused : 0;
    }

    private static double pauseRecovered(List<Contrast> contrasts) {
        double paused = contrasts.stream().mapToDouble(Contrast::pauseNanos).sum();
        double saved = contrasts.stream().mapToDouble(Contrast::savedNanos).sum();
        return paused > 0 ? Math.max(-1, Math.min(1.5, saved / paused)) : 0;
    }

    /** Luck in the experiments that picked a leader would inflate it, so they go once enough later ones exist. */
    private static List<Contrast> unbiased(List<Contrast> contrasts) {
        List<Contrast> later = contrasts.stream()
                .filter(contrast -> contrast.stage() != Experiment.Stage.SCREEN)
                .toList();
        boolean picked = later.stream().anyMatch(contrast -> contrast.stage() == Experiment.Stage.REFINE);
        return picked && later.size() >= MIN_REFINED ? later : contrasts;
    }

    /** The location's time over the metric's, or 0 where the phase correction cannot be made. */
    private double share(Location location, Evidence.Dossier dossier, double wholeNanos) {
        boolean timed = dossier.experiments.stream().anyMatch(experiment -> experiment.selectedNanos() > 0);
        if (!timed || wholeNanos <= 0 || evidence.gauge.isPercentile()) return 0;
        return sampled.in(location).nanos / wholeNanos;
    }

    /** The location's time over the metric's. */
    public double shareOf(Location location) {
        return shareOf(sampled.in(location).nanos);
    }

    public double shareOf(double nanos) {
        return nanos / Math.max(1, usualNanos > 0 ? usualNanos : sampled.wallNanos);
    }

    public Standing standing(Location location) {
        return paired.containsKey(location)
                ? standings.computeIfAbsent(location, this::straightLine)
                : Standing.UNKNOWN;
    }

    private Standing straightLine(Location location) {
        Measurements measured =
                Objects.requireNonNull(paired.get(location)).measurements(allBaselines.level(), commonScatter);
        double saved = 0;
        double dose = 0;
        double variance = 0;
        for (int i = 0; i < measured.levels().size(); i++) {
            Level level = measured.levels().get(i);
            saved += level.savedNanos;
            dose += level.exposureNanos * level.speedupPercent / Prediction.REPORTED_SPEEDUP / 100;
            for (double part : measured.covariance()[i]) variance += part;
        }
        double freedom = measured.scatter().freedom();
        if (dose <= 0 || freedom < 1) return Standing.UNKNOWN;
        double most = evidence.gauge.isThroughput()
                ? Prediction.REPORTED_SPEEDUP * shareOf(location)
                : Double.POSITIVE_INFINITY;
        // About what Student's distribution adds, without the cost of computing it.
        return new Standing(Math.min(most, saved / dose), Math.sqrt(variance * (1 + 2 / freedom)) / dose);
    }

    /** Whether the location's last pair says that it gains more (1) or less (-1) than its earlier ones, or the same (0). */
    public int disagreementOfLastPair(Location location) {
        Evidence.Dossier dossier = evidence.dossiers.get(location);
        return dossier == null
                ? 0
                : WindowLengths.disagreementOfLast(dossier.contrasts, share(location, dossier, usualNanos));
    }

    public Prediction predict(Location location, Evidence.Dossier dossier) {
        double floor = spansHosts ? HOSTS_ERROR : evidence.gauge.isPercentile() ? BUCKET_ERROR : MODEL_ERROR;
        double modelScaleError = spansHosts ? HOSTS_SCALE_ERROR : MODEL_SCALE_ERROR;
        var uncorrected = new Prediction.Limits(modelScaleError, Double.POSITIVE_INFINITY, floor);
        PairedLevels levels = paired.get(location);
        if (levels == null) {
            Measurements measured = unpaired(
                    dossier,
                    dossier.experiments.stream().filter(e -> !e.isControl()).toList());
            boolean enough = dossier.sharesBaselines
                    || (measured.experiments() >= MIN_UNPAIRED_WINDOWS
                            && measured.baseline().experiments >= MIN_UNPAIRED_BASELINES);
            return new Prediction(measured, uncorrected, enough);
        }
        Measurements measured = levels.measurements(allBaselines.level(), commonScatter);
        double share = share(location, dossier, usualNanos);
        boolean enough = dossier.selectedSamples(evidence.samplingPeriodNanos) >= MIN_SELECTED_SAMPLES;
        if (share == 0) return new Prediction(measured, uncorrected, enough);
        boolean throughput = evidence.gauge.isThroughput();
        double samplingError = Math.sqrt(1.0 / Math.max(1, sampled.in(location).count));
        double scaleError = Math.hypot(
                Math.hypot(samplingError * Math.sqrt(1 - sampled.shareOf(location)), modelScaleError),
                throughput ? 0 : allBaselines.relativeError());
        var limits = new Prediction.Limits(scaleError, throughput ? share : Double.POSITIVE_INFINITY, floor);
        return new Prediction(measured, limits, enough);
    }

    private Measurements unpaired(Evidence.Dossier dossier, List<Experiment> experiments) {
        UnpairedLevels.Reference reference = dossier.sharesBaselines
                ? allBaselines
                : UnpairedLevels.Reference.of(
                        experiments.stream().filter(e -> e.isBaseline()).toList(), evidence.gauge);
        return UnpairedLevels.measure(experiments, reference, evidence.gauge, dossier.runsWithoutBaseline);
    }

    /** The location's controls against a gain, in percent at the reported speedup. */
    public LoadCheck check(Location location, Evidence.Dossier dossier, double gain) {
        Measurements controls = dossier.controls.isEmpty()
                ? unpaired(
                        dossier,
                        dossier.experiments.stream()
                                .filter(Experiment::isControl)
                                .toList())
                : new PairedLevels(
                                stalls.tame(
                                        WindowLengths.evened(dossier.controls), share(location, dossier, usualNanos)),
                                share(location, dossier, usualNanos))
                        .measurements(allBaselines.level(), commonScatter);
        LoadCheck check = LoadCheck.NONE;
        for (int i = 0; i < controls.levels().size(); i++) {
            Level level = controls.levels().get(i);
            double implied = gain / 100 * level.exposureNanos * -level.speedupPercent / Prediction.REPORTED_SPEEDUP;
            double variance = 0;
            for (double part : controls.covariance()[i]) variance += part;
            check = check.plus(new LoadCheck(-level.savedNanos, implied, variance, level.experiments));
        }
        return check;
    }

    public boolean isSlowToSettle(Location location) {
        return slowToSettle.contains(location);
    }

    public boolean isAnySlowToSettle() {
        return !slowToSettle.isEmpty();
    }

    public double baselineNanos() {
        if (evidence.gauge.metric().isRunTime()) return usualNanos / evidence.runs.size();
        Amount pooled = evidence.gauge.read(evidence.baselines);
        return pooled.count() > 0 ? pooled.nanosEach() : Double.NaN;
    }
}
