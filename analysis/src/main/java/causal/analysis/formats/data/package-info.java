/**
 * Writes a report for other programs: CSV, JSON, folded stacks and traces. A name from the user's program stays text
 * in each of them.
 */
package causal.analysis.formats.data;
