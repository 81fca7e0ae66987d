package causal.core;

/**
 * How far the model and the machine could be trusted during one experiment.
 *
 * @param samples all samples taken, at any location
 * @param failedUnwinds samples whose stack broke off before any frame in scope
 * @param pausedNanos the pauses taken, summed over threads
 * @param overshootNanos how much longer than owed those pauses lasted
 * @param outsideWaitNanos time spent waiting for input from outside the process tree, summed over threads
 * @param stolenNanos processor time that the hypervisor took, summed over processors
 * @param otherLoadNanos processor time used by other programs, summed over processors
 */
public record Health(
        long samples,
        long lostSamples,
        long failedUnwinds,
        long pausedNanos,
        long overshootNanos,
        long outsideWaitNanos,
        long stolenNanos,
        long otherLoadNanos) {
    public static final Health UNKNOWN = new Health(0, 0, 0, 0, 0, 0, 0, 0);
}
