/**
 * Reads ELF files and their DWARF debug information, to find the function and source line of an address. It reads only
 * the units that samples touch, since a large program's whole takes too long.
 */
package causal.experiments.code.elf;
