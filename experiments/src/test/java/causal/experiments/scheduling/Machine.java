package causal.experiments.scheduling;

import java.util.Random;

/** What a shared machine does to a program: it drifts, slows in bursts, and stalls for heavy-tailed times. */
final class Machine {
    private static final double DRIFT_NANOS = 1e9;
    private static final double BURST_GAP_NANOS = 2e9;
    private static final double BURST_NANOS = 1.5e8;
    private static final double STALL_GAP_NANOS = 1e8;

    private final Random random;
    private final double roughness;
    private double drift;
    private boolean bursting;

    /** A roughness of 1 drifts by 5 %, runs 30 % slower in bursts, and stalls for 1 ms on average, ten times a second. */
    Machine(Random random, double roughness) {
        this.random = random;
        this.roughness = roughness;
    }

    /** How much longer than usual the next stretch of work takes. */
    double slowness(double nanos) {
        double kept = Math.exp(-nanos / DRIFT_NANOS);
        drift = kept * drift + Math.sqrt(1 - kept * kept) * random.nextGaussian();
        double usual = BURST_NANOS / (BURST_NANOS + BURST_GAP_NANOS);
        double remembered = Math.exp(-nanos / BURST_NANOS - nanos / BURST_GAP_NANOS);
        bursting = random.nextDouble() < usual + remembered * ((bursting ? 1 : 0) - usual);
        return Math.exp(roughness * (0.05 * drift + 0.03 * random.nextGaussian()))
                * (bursting ? 1 + 0.3 * roughness : 1);
    }

    /** Pareto with index 1.5, whose variance is infinite. */
    double stallNanos(double nanos) {
        if (random.nextDouble() >= nanos / STALL_GAP_NANOS) return 0;
        return Math.min(2e8, roughness * 3.3e5 * Math.pow(1 - random.nextDouble(), -1 / 1.5));
    }
}
