/**
 * Decides what may be claimed of each curve, and puts the findings in order. A gain is stated only where chance, the
 * number of locations tried and the program's load cannot explain it.
 */
package causal.analysis.verdicts;
