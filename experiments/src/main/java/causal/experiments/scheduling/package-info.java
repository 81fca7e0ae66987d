/**
 * Chooses the next experiment: its target, its instrument and its length. Time goes where it is most likely to change
 * the report's first rows.
 */
package causal.experiments.scheduling;
