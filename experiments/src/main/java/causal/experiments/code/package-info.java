/**
 * Turns the raw frames of a sample into locations, and tells the shim which code belongs to which. A runtime whose
 * code is not in ELF files joins as a frame source.
 */
package causal.experiments.code;
