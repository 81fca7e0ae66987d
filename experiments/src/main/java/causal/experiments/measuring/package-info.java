/**
 * The driver's loop of plan, wait, measure and record. It knows the program, the other hosts and the clock only
 * through interfaces, so one loop serves every kind of run and a test need not sleep.
 */
package causal.experiments.measuring;
