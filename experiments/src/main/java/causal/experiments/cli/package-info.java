/**
 * Turns a command line, the environment and configuration files into the settings of each run. It accepts the
 * spellings of Coz and of AMD's tool, so no later package needs to know them.
 */
package causal.experiments.cli;
