/**
 * Writes a report as one HTML page or as pictures. The page holds its own data and scripts, so it opens anywhere
 * without a network.
 */
package causal.analysis.formats.page;
