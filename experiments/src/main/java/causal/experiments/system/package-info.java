/**
 * Asks Linux and libc for what Java does not offer: clocks, perf events and the files under /proc.
 */
package causal.experiments.system;
