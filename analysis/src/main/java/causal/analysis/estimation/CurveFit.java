package causal.analysis.estimation;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import org.apache.commons.math3.linear.Array2DRowRealMatrix;
import org.apache.commons.math3.linear.ArrayRealVector;
import org.apache.commons.math3.linear.CholeskyDecomposition;
import org.apache.commons.math3.linear.MatrixUtils;
import org.apache.commons.math3.linear.RealMatrix;
import org.apache.commons.math3.linear.RealVector;

/**
 * Fits a speedup curve through the origin by generalised least squares. The candidates are a straight line, a line that
 * turns flat at a knee, and a line that takes another slope at a knee. They are averaged by how well each fits, so that
 * doubt about the shape is part of the error. Gains are fractions.
 */
final class CurveFit {
    private static final double STRAIGHT_PRIOR = 0.6;
    private static final double FLATTENING_PRIOR = 0.3;
    private static final double BENDING_PRIOR = 0.1;
    private static final int KNEES = 100 / Curve.FIT_STEP_PERCENT - 1;
    /** A knee tells the user where to stop optimising, so it has to be this likely. */
    private static final double KNEE_CHANCE = 0.9;
    /** Keeps the covariance invertible when the data has no noise at all. */
    private static final double MIN_RELATIVE_ERROR = 1e-5;

    /** A gain and its standard error. */
    record Value(double gain, double error) {}

    /** The slopes before and after the knee, per percent, with their variances and covariance. */
    private record Candidate(
            int knee,
            double before,
            double after,
            double beforeVariance,
            double afterVariance,
            double covariance,
            double misfit,
            double logWeight) {
        double gain(int speedup) {
            return before * Math.min(speedup, knee) + after * Math.max(0, speedup - knee);
        }

        double variance(int speedup) {
            double a = Math.min(speedup, knee);
            double b = Math.max(0, speedup - knee);
            return a * a * beforeVariance + b * b * afterVariance + 2 * a * b * covariance;
        }
    }

    private final List<Level> levels;
    private final RealMatrix root;
    private final RealVector savings;
    private final List<Candidate> candidates = new ArrayList<>();
    private final double[] weights;
    private final double inflation;
    private final int highest;

    /** At least one level has some exposure. */
    CurveFit(Measurements measurements) {
        levels = measurements.levels();
        var covariance = new Array2DRowRealMatrix(measurements.covariance());
        for (int i = 0; i < levels.size(); i++) {
            double floor = Math.pow(MIN_RELATIVE_ERROR * Math.max(1, levels.get(i).noiseNanos), 2);
            covariance.setEntry(i, i, covariance.getEntry(i, i) * (1 + MIN_RELATIVE_ERROR) + floor);
        }
        root = new CholeskyDecomposition(covariance, 1e-9, 0).getL();
        savings = whitened(i -> levels.get(i).savedNanos);
        highest = levels.stream()
                .filter(level -> level.exposureNanos > 0)
                .mapToInt(level -> level.speedupPercent)
                .max()
                .orElseThrow();
        addFlattening(100, STRAIGHT_PRIOR);
        for (int knee = Curve.FIT_STEP_PERCENT; knee < 100; knee += Curve.FIT_STEP_PERCENT) {
            addFlattening(knee, FLATTENING_PRIOR / KNEES);
            addBending(knee, BENDING_PRIOR / KNEES);
        }
        double leastMisfit =
                candidates.stream().mapToDouble(Candidate::misfit).min().orElseThrow();
        inflation = Math.max(1, leastMisfit / Math.max(1, levels.size() - 1));
        weights = candidates.stream()
                .mapToDouble(c -> Math.exp(c.logWeight - (c.misfit - leastMisfit) / inflation / 2))
                .toArray();
        double sum = new ArrayRealVector(weights, false).getL1Norm();
        for (int i = 0; i < weights.length; i++) weights[i] /= sum;
    }

    private RealVector whitened(IntToDoubleFunction byLevel) {
        var vector = new ArrayRealVector(levels.size());
        for (int i = 0; i < levels.size(); i++) vector.setEntry(i, byLevel.applyAsDouble(i));
        MatrixUtils.solveLowerTriangularSystem(root, vector);
        return vector;
    }

    private RealVector upTo(int knee) {
        return whitened(i -> levels.get(i).exposureNanos * Math.min(levels.get(i).speedupPercent, knee));
    }

    private void addFlattening(int knee, double prior) {
        RealVector x = upTo(knee);
        double xx = x.dotProduct(x);
        double slope = x.dotProduct(savings) / xx;
        double misfit = Math.pow(savings.getDistance(x.mapMultiply(slope)), 2);
        candidates.add(new Candidate(knee, slope, 0, 1 / xx, 0, 0, misfit, Math.log(prior)));
    }

    private void addBending(int knee, double prior) {
        // Both slopes need a level of their own, or the fit would swing freely between the levels.
        if (knee < levels.get(0).speedupPercent || knee >= highest) return;
        RealVector x = upTo(knee);
        RealVector z = upTo(100).subtract(x);
        double xx = x.dotProduct(x);
        double zz = z.dotProduct(z);
        double xz = x.dotProduct(z);
        double determinant = xx * zz - xz * xz;
        if (determinant <= 1e-6 * xx * zz) return;
        double before = (zz * x.dotProduct(savings) - xz * z.dotProduct(savings)) / determinant;
        double after = (xx * z.dotProduct(savings) - xz * x.dotProduct(savings)) / determinant;
        // A line that bends back must not promise a gain where every level measured a loss.
        if (before * knee + after * (100 - knee) > 0 && levels.stream().noneMatch(level -> level.savedNanos > 0))
            return;
        double misfit = Math.pow(savings.getDistance(x.combine(before, after, z)), 2);
        // Akaike's price for the second slope.
        double logWeight = Math.log(prior) - 1;
        candidates.add(new Candidate(
                knee, before, after, zz / determinant, xx / determinant, -xz / determinant, misfit, logWeight));
    }

    Value at(int speedupPercent) {
        double gain = 0;
        for (int i = 0; i < weights.length; i++)
            gain += weights[i] * candidates.get(i).gain(speedupPercent);
        double variance = 0;
        for (int i = 0; i < weights.length; i++) {
            Candidate candidate = candidates.get(i);
            double off = candidate.gain(speedupPercent) - gain;
            variance += weights[i] * (inflation * candidate.variance(speedupPercent) + off * off);
        }
        return new Value(gain, Math.sqrt(variance));
    }

    /** The straight line's slope in standard errors: one test of any effect, with no search over shapes. */
    double trend() {
        Candidate straight = candidates.get(0);
        return straight.before / Math.sqrt(inflation * straight.beforeVariance);
    }

    /** Whether a rising curve clearly stops rising among the speedups tried. */
    boolean hasKnee() {
        double chance = 0;
        for (int i = 0; i < weights.length; i++) {
            Candidate each = candidates.get(i);
            if (each.knee < highest && each.before > 0 && each.after < Curve.FLAT_SLOPE * each.before)
                chance += weights[i];
        }
        return chance > KNEE_CHANCE;
    }
}
