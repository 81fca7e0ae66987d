/**
 * Turns experiments into speedup curves with intervals. Each window is compared with a baseline from the same moment,
 * so that a drifting machine cancels out. The report and the scheduler both use this package.
 */
package causal.analysis.estimation;
