/**
 * Commands that are started with one {@code --join} name. The first one's driver is the owner: it profiles them all, and
 * lives until the last has ended. The others are guests, which only learn from it where its shared memory is.
 */
package causal.experiments.joining;
