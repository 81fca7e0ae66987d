package causal.analysis.views;

import causal.analysis.estimation.Curve;
import causal.analysis.estimation.Estimate;
import java.util.List;
import java.util.Optional;

/** Reads a fitted curve between its steps. */
public final class Fits {
    private Fits() {}

    /** Empty where the data was too thin for a fit. The speedup is from 0 to 100. */
    public static Optional<Estimate> at(Curve curve, double speedupPercent) {
        List<Estimate> fit = curve.fit();
        if (fit.isEmpty()) return Optional.empty();
        double position = speedupPercent / Curve.FIT_STEP_PERCENT;
        int step = Math.min((int) position, fit.size() - 2);
        Estimate from = fit.get(step);
        Estimate to = fit.get(step + 1);
        double part = position - step;
        return Optional.of(new Estimate(
                from.value() + part * (to.value() - from.value()),
                from.low() + part * (to.low() - from.low()),
                from.high() + part * (to.high() - from.high())));
    }
}
