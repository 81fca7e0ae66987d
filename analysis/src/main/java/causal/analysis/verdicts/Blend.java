package causal.analysis.verdicts;

import causal.analysis.estimation.Curve;
import causal.analysis.estimation.Estimate;
import causal.analysis.estimation.Prediction;
import java.util.List;

/** Joins a location's measured figure with its derived one. Where they clearly differ, the derivation is wrong. */
final class Blend {
    /** Among many locations, some differ by a whole margin through luck alone. */
    private static final double CLEAR_MARGINS = 1.5;

    /** Short of this weight, the figure that has a verdict leads. */
    private static final double DECISIVE_WEIGHT = 0.8;

    private Blend() {}

    static Finding of(Finding own, Estimate ownGain, Finding derived, Estimate derivedGain) {
        double margins = Math.abs(ownGain.value() - derivedGain.value())
                / (Math.hypot(ownGain.width(), derivedGain.width()) / 2);
        if (!(margins <= CLEAR_MARGINS)) return own;
        double ownWeight = Math.pow(derivedGain.width() / Math.hypot(ownGain.width(), derivedGain.width()), 2);
        boolean ownIsThin = own.shape() == Finding.Shape.NOT_ENOUGH_DATA;
        boolean oneIsThin = ownIsThin != (derived.shape() == Finding.Shape.NOT_ENOUGH_DATA);
        boolean verdictLeads = oneIsThin && Math.max(ownWeight, 1 - ownWeight) < DECISIVE_WEIGHT;
        Finding surer = (verdictLeads ? !ownIsThin : ownWeight >= 0.5) ? own : derived;
        if (surer.shape() == Finding.Shape.LOAD_LIMITED) return surer;
        // Both rest on the same samples, so the interval is no narrower than the surer one's.
        double widening = Math.max(1, margins);
        List<Estimate> band = Curve.band(percent -> {
            Estimate kept = surer.curve().at(percent).orElseThrow();
            double value = ownWeight * own.curve().at(percent).orElseThrow().value()
                    + (1 - ownWeight)
                            * derived.curve().at(percent).orElseThrow().value();
            double low = value - widening * (kept.value() - kept.low());
            double high = value + widening * (kept.high() - kept.value());
            return new Estimate(value, Math.min(low, kept.low()), Math.max(high, kept.high()));
        });
        Estimate gain = band.get(Prediction.REPORTED_SPEEDUP / Curve.FIT_STEP_PERCENT);
        return new Finding(
                own.location(),
                0,
                gain,
                surer.pays() && gain.low() <= 0 ? Finding.Shape.NOT_ENOUGH_DATA : surer.shape(),
                surer.secondsNeeded(),
                new Curve(own.curve().points(), band),
                own.experiments(),
                own.sampleShare(),
                own.activity(),
                surer.caveats(),
                List.of(),
                surer.isDerived(),
                own.makeup());
    }
}
