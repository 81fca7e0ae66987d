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
    /** That leaves 64 KiB to find a page in. */
    private static final int MOST_KEPT_BYTES = 2;
    /** From there, the stub still reaches 48 MiB past the instruction. */
    private static final byte FARTHEST_HIGHEST_BYTE = (byte) 0x83;

    /** A return or a short jump can lend the room of the padding that follows it. */
    Optional<Patch> inPlaceOf(Instruction instruction) {
        long address = instruction.getIP();
        int length = instruction.getLength();
        return Relocation.of(instruction, disassembly).flatMap(moved -> {
            byte[] after = !moved.isCall() ? JUMP : length == CALL.length ? CALL : LONGER_CALL;
            // A call must end where it did.
            if (moved.isCall() ? length != after.length : !isFree(address + length, address + after.length))
                return Optional.empty();
            return edit(address, Math.max(length, after.length), after, 0)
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
            var padding = new Patch.Edit(to, disassembly.bytes(to, JUMP.length), JUMP, 0);
            return edit(address, instruction.getLength(), new byte[] {SHORT_JUMP, (byte) (to - from)}, 0)
                    .map(edit -> new Patch(instruction.getLength(), moved, edit, padding, 0));
        }
        return Optional.empty();
    }

    /**
     * The jump's last bytes are the next instruction's first, so the stub has to lie where those lead. That must be well
     * below the module, where only a position-independent one has room.
     */
    Optional<Patch> overlappingTheNext(Instruction instruction) {
        long address = instruction.getIP();
        int length = instruction.getLength();
        int kept = JUMP.length - length;
        Patch.Moved moved = Relocation.of(instruction, disassembly).orElse(null);
        if (moved == null || kept < 1 || kept > MOST_KEPT_BYTES || !around.startsInstruction(address + length))
            return Optional.empty();
        byte[] after = JUMP.clone();
        System.arraycopy(disassembly.bytes(address + length, kept), 0, after, length, kept);
        byte highest = after[JUMP.length - 1];
        if (highest >= -1 || highest < FARTHEST_HIGHEST_BYTE) return Optional.empty();
        return edit(address, JUMP.length, after, kept).map(edit -> new Patch(length, moved, edit, null, 0));
    }

    private boolean isFree(long from, long to) {
        return LongStream.range(from, to).allMatch(at -> around.isPadding(at) && !claims.isWritten(at));
    }

    /** Empty if another patch needs those bytes, or a processor could see only a part of the change. */
    private Optional<Patch.Edit> edit(long address, int checkedBytes, byte[] after, int keptBytes) {
        if (LongStream.range(address, address + checkedBytes).anyMatch(claims::isWritten)) return Optional.empty();
        byte[] before = disassembly.bytes(address, checkedBytes);
        long first = before[0] == after[0] ? address + 1 : address;
        long last = address + after.length - keptBytes - 1;
        return first / Layout.FETCH_BLOCK_BYTES == last / Layout.FETCH_BLOCK_BYTES
                ? Optional.of(new Patch.Edit(address, before, after, keptBytes))
                : Optional.empty();
    }
}
