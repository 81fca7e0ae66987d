/**
 * Selects and words what a reader sees of a profile, whatever the format. Every format takes its figures from here, so
 * that all of them agree.
 */
package causal.analysis.views;
