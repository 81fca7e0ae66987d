/**
 * Gets the shim into processes that are already running, and out again. One thread of each is stopped with ptrace at a
 * point where it holds none of libc's locks, is made to open the shim, and is then put back as it was.
 */
package causal.experiments.attaching;
