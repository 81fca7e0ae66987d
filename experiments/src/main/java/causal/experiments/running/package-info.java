/**
 * Puts the other packages together for one run of the program, and explains afterwards why it gave no result if it
 * gave none.
 */
package causal.experiments.running;
