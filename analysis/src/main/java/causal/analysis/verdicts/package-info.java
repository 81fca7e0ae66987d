/**
 * Decides what may be claimed of each curve, derives the gains of all other code from the curves, and puts the findings in order. A gain is stated only where chance, the
 * number of locations tried and the program's load cannot explain it.
 */
package causal.analysis.verdicts;
