/**
 * Reads and writes profiles: our own journal, and the files of Coz and of AMD's tool. The journal is the record, one
 * line at a time, so a run that is killed loses little. The other files are exports that are made from it.
 */
package causal.core.format;
