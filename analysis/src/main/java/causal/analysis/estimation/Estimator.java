package causal.analysis.estimation;

import causal.core.Experiment;
import causal.core.Location;
import causal.core.LocationInfo;
import causal.core.Profile;
import causal.core.Run;
import causal.core.Throughput;
import java.util.ArrayList;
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
    /** With this many later experiments, those that picked a leader are dropped: their luck would inflate it. */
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

    /** Where the pauses mislead, the samples are apt to as well. */
    private static final double CORRECTED_SCALE_ERROR = 0.04;

    private static final double CORRECTED_CEILING = 2;
    private static final int MIN_CORRECTED = 3;
    /** A gain with this share of its face value has met no other limit. */
    private static final double WITHOUT_KNEE = 0.7;

    private static final double AGREEING_ERRORS = 2.5;

    private static final double TELLING_ERRORS = 1.5;

    public final Evidence evidence;
    public final Devices devices;

    public final Fidelity fidelity = new Fidelity();
    private final Map<Location, Standing> standings = new HashMap<>();
    /** Only the stretches of the runs that the metric covers. */
    public final SampledTime sampled;

    private final UnpairedLevels.Reference allBaselines;
    private final Stalls stalls;
    private final TailLevels tails;
    /** What the sampled stretches would have cost, by this metric, with no experiment running. */
    private final double usualNanos;

    private final Map<Location, PairedLevels> paired = new HashMap<>();
    private final Set<Location> slowToSettle = new HashSet<>();
    private final Set<Location> corrected = new HashSet<>();
    private final Scatter commonScatter;
    private final boolean spansHosts;
    private final double mostFactor;
    private final double turnFactor;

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
        devices = new Devices(sampled, evidence.gauge.isThroughput());
        evidence.dossiers.forEach((location, dossier) -> {
            if (devices.absorbsSlowdowns(location)) dossier.dropControls(devices.fillTheTime());
        });
        Twins.pool(evidence, sampled);
        mostFactor = SideEffects.mostFactor(evidence.runs, sampled);
        turnFactor = SideEffects.ofTakingTurns(sampled);
        allBaselines = UnpairedLevels.Reference.of(evidence.baselines, evidence.gauge);
        stalls = new Stalls(evidence.blanks, !evidence.gauge.isThroughput());
        tails = new TailLevels(evidence.baselineWindows);
        Map<Location, Stalls.Tamed> tamed = new HashMap<>();
        double roughNanos = evidence.gauge.isThroughput()
                ? sampled.wallNanos - sampled.pauseNanos / 2
                : sampled.requestsAt(point) * allBaselines.nanosEach();
        settled(roughNanos)
                .forEach((location, contrasts) -> tamed.put(
                        location,
                        stalls.tame(
                                WindowLengths.evened(unbiased(contrasts)),
                                share(location, Objects.requireNonNull(evidence.dossiers.get(location)), roughNanos))));
        usualNanos = evidence.gauge.isThroughput() ? timeWithoutExperiments(point, tamed) : roughNanos;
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
        if (evidence.gauge.isTail()) evidence.dossiers.forEach(this::weighTailSelfTests);
        if (evidence.dossiers.values().stream().anyMatch(dossier -> !dossier.selfTests.isEmpty()))
            evidence.dossiers.forEach(this::weighControls);
        if (devices.areWaitedFor) evidence.dossiers.forEach(this::boundByCost);
        if (fidelity.misleads()) evidence.dossiers.forEach(this::correct);
    }

    private double timeWithoutExperiments(String point, Map<Location, Stalls.Tamed> tamed) {
        // Between windows, hosts change their plan at different moments, and no pause records what that costs.
        double byVisits = sampled.visitsAt(point) * allBaselines.nanosEach();
        return spansHosts && Double.isFinite(byVisits) && byVisits > 0
                ? byVisits
                : sampled.wallNanos - ExperimentCost.nanos(evidence, sampled, tamed);
    }

    /** The contrasts that were long enough. What misled about one location misleads about the contexts too. */
    private Map<Location, List<Contrast>> settled(double wholeNanos) {
        Map<Location, List<Contrast>> settled = new HashMap<>();
        evidence.dossiers.forEach((location, dossier) -> {
            if (!dossier.isPaired()) return;
            List<Contrast> kept = WindowLengths.longEnough(dossier.contrasts, share(location, dossier, wholeNanos));
            if (kept.size() < dossier.contrasts.size()) slowToSettle.add(location);
            settled.put(location, kept);
        });
        double shortestNanos = slowToSettle.stream()
                .flatMap(location -> settled.getOrDefault(location, List.of()).stream())
                .mapToDouble(Contrast::wallNanos)
                .min()
                .orElse(0);
        settled.replaceAll((location, kept) -> location.isWide()
                ? kept.stream()
                        .filter(each -> 2 * each.wallNanos() > shortestNanos)
                        .toList()
                : kept);
        return settled;
    }

    private void weighTailSelfTests(Location location, Evidence.Dossier dossier) {
        Measurements tests = tails.measure(dossier.selfTestWindows);
        if (tests.levels().isEmpty()) return;
        Standing saved = straightLine(tests);
        fidelity.add(location, new Standing(-saved.gain(), saved.error()), tests.experiments(), face(location));
    }

    /** The gain that is at stake if the pauses fail. A location's share of the time says nothing of it for a tail. */
    private double face(Location location) {
        return evidence.gauge.isTail()
                ? Math.abs(standing(location).gain())
                : Prediction.REPORTED_SPEEDUP * Math.min(1, shareOf(location));
    }

    private void weighControls(Location location, Evidence.Dossier dossier) {
        double face = Prediction.REPORTED_SPEEDUP * shareOf(location);
        Standing saved = straightLine(levels(location, dossier, dossier.selfTests));
        fidelity.add(location, new Standing(-saved.gain(), saved.error()), dossier.selfTests.size(), face);
        PairedLevels speedups = paired.get(location);
        if (speedups == null || face == 0 || dossier.controls.isEmpty()) return;
        Standing cost = straightLine(levels(location, dossier, dossier.controls));
        fidelity.addSlowdown(location, cost, dossier.controls.size(), face);
        fidelity.compare(location, straightLine(speedups), cost);
    }

    /** Both the cost of a slowdown and, beside a device, a virtual speedup bound the gain from above. The lower stands. */
    private void boundByCost(Location location, Evidence.Dossier dossier) {
        PairedLevels speedups = paired.get(location);
        if (speedups == null || dossier.controls.size() < MIN_CORRECTED || !devices.isHostCode(location)) return;
        Standing gain = straightLine(speedups);
        Standing cost = straightLine(levels(location, dossier, dossier.controls));
        if (gain.gain() - cost.gain() > TELLING_ERRORS * Math.hypot(gain.error(), cost.error()))
            paired.put(
                    location,
                    levels(
                            location,
                            dossier,
                            dossier.controls.stream().map(Contrast::mirrored).toList()));
    }

    private void correct(Location location, Evidence.Dossier dossier) {
        if (evidence.gauge.isTail() ? fidelity.missOf(location) == 0 : dossier.corrected.size() < MIN_CORRECTED) return;
        corrected.add(location);
        // A queue grows faster than the work does, so a latency's self-test is no fair baseline. See Prediction.
        if (!evidence.gauge.isThroughput()) return;
        List<Contrast> contrasts = new ArrayList<>(dossier.corrected);
        Standing faster = straightLine(levels(location, dossier, contrasts));
        Standing slower = straightLine(levels(location, dossier, dossier.controls));
        // A cost without a gain is a knee, however noisy the two are.
        boolean agree = faster.gain() > AGREEING_ERRORS * faster.error()
                && Math.abs(faster.gain() - slower.gain())
                        < AGREEING_ERRORS * Math.hypot(faster.error(), slower.error());
        boolean isAmplified = fidelity.hasSideEffects(location)
                && faster.gain() > WITHOUT_KNEE * Prediction.REPORTED_SPEEDUP * shareOf(location);
        if (isAmplified) contrasts.clear();
        if (agree || isAmplified) dossier.controls.forEach(control -> contrasts.add(control.mirrored()));
        paired.put(location, levels(location, dossier, contrasts));
    }

    private PairedLevels levels(Location location, Evidence.Dossier dossier, List<Contrast> contrasts) {
        double share = share(location, dossier, usualNanos);
        return new PairedLevels(stalls.tame(WindowLengths.evened(contrasts), share), share);
    }

    public boolean isCorrected(Location location) {
        return corrected.contains(location);
    }

    /** Luck in the experiments that picked a leader would inflate it, so they go once enough later ones exist. */
    private static List<Contrast> unbiased(List<Contrast> contrasts) {
        List<Contrast> later = contrasts.stream()
                .filter(contrast -> contrast.stage() != Experiment.Stage.SCREEN)
                .toList();
        boolean picked = later.stream().anyMatch(contrast -> contrast.stage() == Experiment.Stage.REFINE);
        // Those that came after the location's phase had ended say nothing of it.
        boolean isTimed = contrasts.stream().anyMatch(contrast -> contrast.selectedNanos() > 0);
        long telling = later.stream()
                .filter(contrast -> !isTimed || contrast.selectedNanos() > 0)
                .count();
        return picked && telling >= MIN_REFINED ? later : contrasts;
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
        return paired.containsKey(location) ? standings.computeIfAbsent(location, this::boundedLine) : Standing.UNKNOWN;
    }

    private Standing boundedLine(Location location) {
        Standing line = straightLine(pairedMeasurements(location));
        return new Standing(
                Math.min(line.gain(), Prediction.REPORTED_SPEEDUP * ceiling(shareOf(location))), line.error());
    }

    /** The most that removing so much time can gain. Waiting for a processor or a turn, which is not always seen, adds to it. */
    private double ceiling(double share) {
        if (!evidence.gauge.isThroughput()) return Double.POSITIVE_INFINITY;
        double factor = turnFactor * (fidelity.misleads() ? CORRECTED_CEILING : 1);
        return factor > 1 ? Math.min(1, factor * share) : share;
    }

    private Measurements pairedMeasurements(Location location) {
        return evidence.gauge.isTail()
                ? tails.measure(Objects.requireNonNull(evidence.dossiers.get(location)).windows)
                : Objects.requireNonNull(paired.get(location)).measurements(allBaselines.level(), commonScatter);
    }

    private Standing straightLine(PairedLevels levels) {
        return straightLine(levels.measurements(allBaselines.level(), commonScatter));
    }

    private static Standing straightLine(Measurements measured) {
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
        if (dose == 0 || freedom < 1) return Standing.UNKNOWN;
        // About what Student's distribution adds, without the cost of computing it.
        return new Standing(saved / dose, Math.sqrt(variance * (1 + 2 / freedom)) / Math.abs(dose));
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
        double missed = isCorrected(location)
                ? fidelity.errorOfCorrected(location)
                : fidelity.errorOfPlain(location, face(location));
        floor = Math.hypot(floor, missed / 100);
        double modelScaleError =
                spansHosts ? HOSTS_SCALE_ERROR : fidelity.misleads() ? CORRECTED_SCALE_ERROR : MODEL_SCALE_ERROR;
        double queueing = isCorrected(location) && !evidence.gauge.isThroughput() ? fidelity.missOf(location) / 100 : 0;
        double likelyMiss = !isCorrected(location) && evidence.gauge.isThroughput()
                ? fidelity.likelyMissOf(location, standing(location).gain() < WITHOUT_KNEE * face(location)) / 100
                : 0;
        var uncorrected = new Prediction.Limits(
                modelScaleError, Double.POSITIVE_INFINITY, floor, mostFactor, queueing, likelyMiss);
        if (!paired.containsKey(location)) {
            Measurements measured = unpaired(
                    dossier,
                    dossier.experiments.stream().filter(e -> !e.isControl()).toList());
            boolean enough = dossier.sharesBaselines
                    || (measured.experiments() >= MIN_UNPAIRED_WINDOWS
                            && measured.baseline().experiments >= MIN_UNPAIRED_BASELINES);
            return new Prediction(measured, uncorrected, enough);
        }
        Measurements measured = pairedMeasurements(location);
        double share = share(location, dossier, usualNanos);
        boolean enough = dossier.selectedSamples(evidence.samplingPeriodNanos) >= MIN_SELECTED_SAMPLES;
        if (share == 0) return new Prediction(measured, uncorrected, enough);
        boolean throughput = evidence.gauge.isThroughput();
        double samplingError = Math.sqrt(1.0 / Math.max(1, sampled.in(location).count));
        double scaleError = Math.hypot(
                Math.hypot(samplingError * Math.sqrt(1 - sampled.shareOf(location)), modelScaleError),
                throughput ? 0 : allBaselines.relativeError());
        var limits = new Prediction.Limits(scaleError, ceiling(share), floor, mostFactor, queueing, likelyMiss);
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
                                .filter(experiment -> experiment.changePercent() < 0)
                                .toList())
                : levels(location, dossier, dossier.controls).measurements(allBaselines.level(), commonScatter);
        LoadCheck check = LoadCheck.NONE;
        for (int i = 0; i < controls.levels().size(); i++) {
            Level level = controls.levels().get(i);
            double implied = gain / 100 * level.exposureNanos * -level.speedupPercent / Prediction.REPORTED_SPEEDUP;
            double variance = 0;
            for (double part : controls.covariance()[i]) variance += part;
            check = check.plus(new LoadCheck(-level.savedNanos, implied, variance, level.experiments));
        }
        for (Contrast control : dossier.controls) check = check.plus(LoadCheck.counting(control, gain));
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
