package causal.core;

/**
 * One of the user's own executables, libraries or jars that a run executed.
 *
 * @param name without its folder, so that a moved project keeps its builds
 * @param build changes when the file is rebuilt
 */
public record Binary(String name, String build) {}
