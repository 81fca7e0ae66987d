/**
 * Decides which x86-64 instruction can stand for a place, and be led to the shim without harm.
 *
 * <p>A patch changes one instruction, with one store. So neither a branch nor a thread can be in the middle of it, and
 * it can be made and undone while the program runs. Besides that instruction it writes only to padding that nothing
 * runs.
 */
package causal.experiments.unedited.patching;
