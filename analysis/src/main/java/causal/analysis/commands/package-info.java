/**
 * The commands that read profiles, with the options that users of Coz and of AMD's tool know. Each parses its options,
 * picks a view and hands it to a format.
 */
package causal.analysis.commands;
