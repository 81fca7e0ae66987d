/**
 * Takes the samples out of the shared memory and adds them up by stack. It also watches them for loops, to propose a
 * progress point where there is none.
 */
package causal.experiments.sampling;
