/**
 * Writes a report as text for people, fitted to the terminal's width, and as Markdown.
 */
package causal.analysis.formats.terminal;
