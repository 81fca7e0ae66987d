package causal.analysis.estimation;

import org.apache.commons.math3.stat.descriptive.moment.StandardDeviation;

/** The running sums of one location's experiments at one speedup. */
final class Level {
    final int speedupPercent;
    double savedNanos;
    double exposureNanos;
    double noiseNanos;
    int experiments;
    private final StandardDeviation deviation = new StandardDeviation(false);

    Level(int speedupPercent) {
        this.speedupPercent = speedupPercent;
    }

    void add(double saved, double exposure, double noise) {
        savedNanos += saved;
        exposureNanos += exposure;
        noiseNanos += noise;
        experiments++;
    }

    /** Notes what one experiment alone would have said. */
    void addSingleGain(double saved, double base) {
        if (base > 0) deviation.increment(saved / base);
    }

    /** As a fraction; 0 without any exposure. */
    double gain() {
        return exposureNanos > 0 ? savedNanos / exposureNanos : 0;
    }

    Curve.Point point(double margin) {
        double percent = 100 * gain();
        return new Curve.Point(
                speedupPercent,
                new Estimate(percent, percent - 100 * margin, percent + 100 * margin),
                deviation.getN() > 0 ? 100 * deviation.getResult() : 0,
                experiments);
    }
}
