/**
 * Progress points that the user names on the command line. Each becomes sites in the code, which the shim patches where
 * that is safe, and otherwise watches with hardware breakpoints.
 */
package causal.experiments.unedited;
