/**
 * Writes a run to the journal, and the exports and the summary after it. A failure to write never stops the program.
 */
package causal.experiments.recording;
