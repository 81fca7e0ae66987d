/** Reads the table of functions that Go's linker puts into every file, also into one without symbols or DWARF. */
package causal.experiments.code.go;
