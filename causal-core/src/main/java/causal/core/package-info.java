/**
 * What a profile consists of, as plain values that the driver writes and the analysis reads. A profile is a list of
 * runs. A run has experiments, which are short measured windows, and tallies, which hold its samples.
 */
package causal.core;
