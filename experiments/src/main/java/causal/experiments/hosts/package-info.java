/**
 * Follows a parallel job across hosts. All code is slowed evenly and the target is spared, so only the plan has to
 * travel and no message of the program's carries a delay.
 */
package causal.experiments.hosts;
