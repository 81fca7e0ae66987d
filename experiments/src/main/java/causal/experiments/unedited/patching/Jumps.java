package causal.experiments.unedited.patching;

import causal.experiments.protocol.Patch;
import causal.shim.Layout;
import com.github.icedland.iced.x86.Instruction;
import java.util.Optional;
import java.util.stream.LongStream;

/** The ways to lead from one instruction to a stub with a single store. */
record Jumps(Disassembly disassembly, Neighbourhood around, Claims claims) {
    private static final byte[] JUMP = {Relocation.JUMP, 0, 0, 0, 0};
    private static final byte[] CALL = {(byte) 0xe8, 0, 0, 0, 0};
    /** With a prefix that does nothing, as linkers write it in the place of a call through a pointer. */
    private static final byte[] LONGER_CALL = {0x67, (byte) 0xe8, 0, 0, 0, 0};

    private static final byte SHORT_JUMP = (byte) 0xeb;
    private static final int SHORT_JUMP_BYTES = 2;

    /** A return or a short jump can lend the room of the padding that follows it. */
    Optional<Patch> inPlaceOf(Instruction instruction) {
        long address = instruction.getIP();
        int length = instruction.getLength();
        return Relocation.of(instruction, disassembly).flatMap(moved -> {
            byte[] after = !moved.isCall() ? JUMP : length == CALL.length ? CALL : LONGER_CALL;
            // A call must end where it did.
            if (moved.isCall() ? length != after.length : !isFree(address + length, address + after.length))
                return Optional.empty();
            return edit(address, Math.max(length, after.length), after)
                    .map(edit -> new Patch(length, moved, edit, null, 0));
        });
    }

    Optional<Patch> throughPadding(Instruction instruction) {
        long address = instruction.getIP();
        long from = address + SHORT_JUMP_BYTES;
        Patch.Moved moved = Relocation.of(instruction, disassembly).orElse(null);
        if (moved == null || moved.isCall() || instruction.getLength() < SHORT_JUMP_BYTES) return Optional.empty();
        for (long to = from + Byte.MAX_VALUE; to >= from + Byte.MIN_VALUE; to--) {
            if (!isFree(to, to + JUMP.length)) continue;
            var padding = new Patch.Edit(to, disassembly.bytes(to, JUMP.length), JUMP);
            return edit(address, instruction.getLength(), new byte[] {SHORT_JUMP, (byte) (to - from)})
                    .map(edit -> new Patch(instruction.getLength(), moved, edit, padding, 0));
        }
        return Optional.empty();
    }

    private boolean isFree(long from, long to) {
        return LongStream.range(from, to).allMatch(at -> around.isPadding(at) && !claims.isWritten(at));
    }

    /** Empty if a processor could see only a part of it. */
    private Optional<Patch.Edit> edit(long address, int checkedBytes, byte[] after) {
        byte[] before = disassembly.bytes(address, checkedBytes);
        long first = before[0] == after[0] ? address + 1 : address;
        boolean isWhole = first / Layout.FETCH_BLOCK_BYTES == (address + after.length - 1) / Layout.FETCH_BLOCK_BYTES;
        return isWhole ? Optional.of(new Patch.Edit(address, before, after)) : Optional.empty();
    }
}
