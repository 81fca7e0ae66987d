package causal.analysis.verdicts;

import causal.analysis.estimation.Curve;
import causal.analysis.estimation.Estimate;
import causal.analysis.estimation.Estimator;
import causal.analysis.estimation.Evidence;
import causal.analysis.estimation.Headroom;
import causal.analysis.estimation.LoadCheck;
import causal.analysis.estimation.Prediction;
import causal.analysis.estimation.SampledTime;
import causal.analysis.verdicts.Finding.Shape;
import causal.core.Location;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleUnaryOperator;
import org.jspecify.annotations.Nullable;

/** Turns every location's prediction into a verdict. */
final class Judge {
    /** Gains and losses below this many points are not worth a finding. */
    static final double WORTHWHILE = 1;

    /** The chance of any false gain in a report. It is shared out among the locations by their experiments. */
    private static final double FALSE_FINDINGS = 0.04;

    private static final double ONE_SIDED = 0.025;
    private static final double CONTROL_ERRORS = 2.5;
    /** "Worth nothing" needs an interval below a quarter of the best gain, but between these many points. */
    private static final double NOTHING_AT_LEAST = 2;

    static final double NOTHING_AT_MOST = 4;
    /** How well a thread's busy share is known, in points. */
    private static final double HEADROOM_MARGIN = 3;

    private static final int EXPERIMENTS_FOR_A_FIGURE = 8;

    private final Evidence evidence;
    private final Estimator estimator;
    private final SampledTime sampled;
    private final Caveats caveats;
    private final Headroom headroom;
    private final Map<Location, Prediction> predictions = new LinkedHashMap<>();
    /** The controls of every location with a clear virtual gain. */
    private final Map<Location, LoadCheck> gainers = new HashMap<>();

    private final LoadCheck programCheck;
    private final double fittedExperiments;
    /** An interval that ends below this is worth nothing. */
    final double nothing;

    Judge(Estimator estimator, SampledTime sampled, Headroom headroom) {
        this.headroom = headroom;
        evidence = estimator.evidence;
        this.estimator = estimator;
        this.sampled = sampled;
        caveats = new Caveats(evidence);
        evidence.dossiers.forEach(
                (location, dossier) -> predictions.put(location, estimator.predict(location, dossier)));
        fittedExperiments = predictions.values().stream()
                .filter(Prediction::isFitted)
                .mapToInt(prediction -> prediction.measurements.experiments())
                .sum();
        double best = 0;
        LoadCheck pooled = LoadCheck.NONE;
        for (var entry : evidence.dossiers.entrySet()) {
            Prediction prediction = predictions.get(entry.getKey());
            if (prediction == null || !prediction.isFitted()) continue;
            Estimate gain = prediction.gain();
            if (gain.value() < WORTHWHILE || gain.low() <= 0 || prediction.chanceOfGain() > allowed(prediction))
                continue;
            LoadCheck check = estimator.check(entry.getKey(), entry.getValue(), gain.value());
            gainers.put(entry.getKey(), check);
            if (!entry.getValue().repeatsControls) pooled = pooled.plus(check);
            if (!entry.getKey().isWide()) best = Math.max(best, gain.value());
        }
        programCheck = pooled;
        nothing = Math.max(NOTHING_AT_LEAST, Math.min(NOTHING_AT_MOST, best / 4));
    }

    private double allowed(Prediction prediction) {
        return Math.min(ONE_SIDED, FALSE_FINDINGS * prediction.measurements.experiments() / fittedExperiments);
    }

    /** Unranked, and without call sites. */
    List<Finding> findings() {
        List<Finding> findings = new ArrayList<>();
        evidence.dossiers.forEach((location, dossier) -> {
            Prediction prediction = predictions.get(location);
            if (prediction != null) findings.add(judge(location, dossier, prediction));
        });
        return findings;
    }

    private Finding judge(Location location, Evidence.Dossier dossier, Prediction prediction) {
        List<String> doubts = caveats.of(dossier);
        if (estimator.isSlowToSettle(location)) {
            doubts.add(Caveats.SLOW_TO_SETTLE);
        } else if (estimator.isAnySlowToSettle() && gainers.containsKey(location)) {
            doubts.add(Caveats.MAYBE_SLOW_TO_SETTLE);
        }
        if (estimator.isCorrected(location)) doubts.add(Caveats.CORRECTED);
        Shape shape = Shape.NOT_ENOUGH_DATA;
        List<Estimate> band = List.of();
        Estimate gain = null;
        if (prediction.isFitted()) {
            LoadCheck check = gainers.getOrDefault(location, LoadCheck.NONE);
            if (check.limit(CONTROL_ERRORS) == LoadCheck.Limit.UNKNOWN && !estimator.devices.isHostCode(location))
                check = programCheck;
            shape = shape(
                    location, prediction, dossier.controllable ? check.limit(CONTROL_ERRORS) : LoadCheck.Limit.CODE);
            if (shape == Shape.NOT_ENOUGH_DATA && gainers.containsKey(location)) doubts.add(Caveats.UNCONTROLLED);
            band = new ArrayList<>();
            for (Estimate estimate : shape == Shape.MAKES_WORSE ? prediction.bandOfLoss() : prediction.band())
                band.add(temper(estimate, shape, check));
            DoubleUnaryOperator most = headroom.mostFor(location);
            if (exceeds(band, most)) {
                List<Estimate> measured = band;
                band = Curve.band(percent ->
                        limited(measured.get(percent / Curve.FIT_STEP_PERCENT), most.applyAsDouble(percent)));
                shape = shape == Shape.NOT_ENOUGH_DATA ? shape : Shape.PAYS_UNTIL;
                doubts.add(Caveats.BEHIND_A_QUEUE);
            }
            if (shape != Shape.WORTH_NOTHING && estimator.devices.mayOutlast(location)) {
                double firstStep = band.get(1).low();
                band = band.stream()
                        .map(each -> new Estimate(each.value(), Math.min(each.low(), firstStep), each.high()))
                        .toList();
                doubts.add(Caveats.BESIDE_A_DEVICE);
            }
            gain = band.get(Prediction.REPORTED_SPEEDUP / Curve.FIT_STEP_PERCENT);
        }
        return new Finding(
                location,
                0,
                gain,
                shape,
                shape == Shape.NOT_ENOUGH_DATA ? secondsNeeded(prediction, gain) : 0,
                new Curve(prediction.measurements.points(), List.copyOf(band)),
                dossier.experiments.size(),
                sampled.shareOf(location),
                sampled.in(location).activity(),
                List.copyOf(doubts),
                List.of(),
                false,
                Makeup.UNKNOWN);
    }

    private static boolean exceeds(List<Estimate> band, DoubleUnaryOperator most) {
        return band.get(Prediction.REPORTED_SPEEDUP / Curve.FIT_STEP_PERCENT).low()
                > most.applyAsDouble(Prediction.REPORTED_SPEEDUP) + HEADROOM_MARGIN;
    }

    /** The busy thread's work may not grow with the visits after all, so the interval still reaches what was measured. */
    private static Estimate limited(Estimate measured, double most) {
        return new Estimate(
                Math.min(measured.value(), most),
                Math.min(measured.low(), Math.max(most / 2, most - HEADROOM_MARGIN)),
                measured.high());
    }

    private Shape shape(Location location, Prediction prediction, LoadCheck.Limit limit) {
        Estimate gain = prediction.gain();
        if (gainers.containsKey(location) && limit == LoadCheck.Limit.CODE) {
            return prediction.hasKnee() ? Shape.PAYS_UNTIL : Shape.KEEPS_PAYING;
        }
        // Pauses that do harm look like a loss.
        boolean mayLose = !estimator.fidelity.isSuspect() || gain.high() < 0;
        if (mayLose && gain.value() <= -NOTHING_AT_LEAST && prediction.chanceOfLoss() <= allowed(prediction)) {
            return Shape.MAKES_WORSE;
        }
        if (limit == LoadCheck.Limit.LOAD && gain.value() >= WORTHWHILE) return Shape.LOAD_LIMITED;
        return gain.high() < nothing && !gainers.containsKey(location) ? Shape.WORTH_NOTHING : Shape.NOT_ENOUGH_DATA;
    }

    /** Only a confident verdict may claim a worthwhile effect, and without controls no other may claim any. */
    private static Estimate temper(Estimate estimate, Shape shape, LoadCheck check) {
        return switch (shape) {
            case KEEPS_PAYING, PAYS_UNTIL, MAKES_WORSE -> estimate;
            case LOAD_LIMITED -> new Estimate(0, 0, Math.max(0, estimate.high()) * check.mostThatIsReal());
            case WORTH_NOTHING, NOT_ENOUGH_DATA -> {
                double claim = check.limit(CONTROL_ERRORS) == LoadCheck.Limit.CODE ? WORTHWHILE : 0;
                yield new Estimate(
                        estimate.value(), Math.min(claim, estimate.low()), Math.max(-claim, estimate.high()));
            }
        };
    }

    /** Errors shrink with the root of the time; they must halve against the gain, or fit under "worth nothing". */
    private double secondsNeeded(Prediction prediction, @Nullable Estimate gain) {
        if (gain == null) {
            int made = prediction.measurements.experiments();
            return made == 0 ? 0 : evidence.seconds * Math.max(1, (double) EXPERIMENTS_FOR_A_FIGURE / made - 1);
        }
        Estimate raw = prediction.gain();
        double margin = Math.max(raw.high() - raw.value(), raw.value() - raw.low());
        double wanted = Math.max(Math.abs(raw.value()) / 2, nothing - Math.max(0, raw.value()));
        return evidence.seconds * Math.max(0.5, Math.pow(margin / wanted, 2) - 1);
    }
}
