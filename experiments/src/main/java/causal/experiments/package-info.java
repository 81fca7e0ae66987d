/**
 * The driver: the Java process that the starter runs beside the user's program. It makes every decision, and the shim
 * inside the program only carries them out.
 */
package causal.experiments;
