package causal.experiments.code.elf;

/**
 * A function of the source, which all its copies and clones share.
 *
 * @param name demangled; the scope flags test this
 * @param linkerName the name that its symbols have, if it has any, before a clone's suffix
 * @param home what tells it from a namesake: its source file, else its object file, else empty
 * @param local whether other files can have their own function of this name
 */
record SourceFunction(String name, String linkerName, SourceLine declared, String home, boolean local) {}
