package causal.experiments.protocol;

import causal.shim.Layout;
import org.jspecify.annotations.Nullable;

/**
 * How to lead one instruction to a stub of the shim, as places_layout.h describes it. Addresses are the file's own.
 *
 * @param padding the jump to the stub, if the instruction has room only for a short jump to there
 * @param returnOffset for a timed function: from the stack pointer at the instruction to the return address
 * @param flags the layout's patch flags
 * @param isReturn whether a timed call ends there, and does not begin
 */
@SuppressWarnings("ArrayRecordComponent") // they are never compared or changed
public record Patch(
        int instructionBytes,
        Moved moved,
        Edit instruction,
        @Nullable Edit padding,
        int returnOffset,
        int flags,
        boolean isReturn) {

    public Patch(int instructionBytes, Moved moved, Edit instruction, @Nullable Edit padding, int returnOffset) {
        this(instructionBytes, moved, instruction, padding, returnOffset, 0, false);
    }

    /**
     * What the stub runs in the instruction's place.
     *
     * @param displacementAt where it has four bytes that count from the patched instruction's start; 0 if nowhere
     * @param isCall whether the stub is called, and this jumps on to the callee
     */
    public record Moved(byte[] code, int displacementAt, boolean isCall) {}

    /**
     * The shim writes {@code after} only where it finds {@code before}, which may be longer.
     *
     * @param keptBytes so many at the end of {@code after} belong to the next instruction, and do not change
     */
    public record Edit(long address, byte[] before, byte[] after, int keptBytes) {}

    public long address() {
        return instruction.address();
    }

    public Patch withReturnOffset(int bytes) {
        return new Patch(instructionBytes, moved, instruction, padding, bytes, flags, isReturn);
    }

    public Patch asReturn() {
        return new Patch(instructionBytes, moved, instruction, padding, returnOffset, flags, true);
    }

    public Patch paced() {
        return new Patch(
                instructionBytes, moved, instruction, padding, returnOffset, flags | Layout.PATCH_IS_PACED, isReturn);
    }
}
