/**
 * Progress points that the user names on the command line. Each becomes an address, which the shim watches with a
 * hardware breakpoint.
 */
package causal.experiments.unedited;
