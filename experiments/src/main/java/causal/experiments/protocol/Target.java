package causal.experiments.protocol;

import java.util.BitSet;

/**
 * What an experiment changes, in the shim's numbers: whatever meets all the conditions that are not 0 or empty.
 *
 * @param lock the line that takes it
 * @param mark the bit that the code table has for a function whose subtree is meant
 */
public record Target(int location, int caller, int lock, int mark, BitSet members) {}
