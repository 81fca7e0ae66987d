/**
 * The frame source for the JVM. The agent publishes each method and its line table, and this package names the frames
 * and adds progress points to classes.
 */
package causal.experiments.code.jvm;
