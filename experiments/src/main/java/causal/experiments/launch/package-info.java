/**
 * Starts the user's program through the starter, with the shim preloaded, and speaks to the user meanwhile. The
 * program must inherit what it would have inherited without us.
 */
package causal.experiments.launch;
