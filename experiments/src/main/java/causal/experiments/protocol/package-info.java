/**
 * The driver's side of the shared memory, one class for each table. The program can overwrite any of it, so every
 * length and index is checked before use.
 */
package causal.experiments.protocol;
