/**
 * The frame source for CPython. The shim copies each code object that it meets, and this package decodes its lines,
 * names it, and tells the user's code from the libraries'.
 */
package causal.experiments.code.python;
