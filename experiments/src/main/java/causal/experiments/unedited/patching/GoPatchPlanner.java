package causal.experiments.unedited.patching;

import causal.experiments.code.elf.MachineCode;
import causal.experiments.code.go.GoFunction;
import causal.experiments.protocol.Patch;
import causal.shim.Layout;
import com.github.icedland.iced.x86.EncodingKind;
import com.github.icedland.iced.x86.FlowControl;
import com.github.icedland.iced.x86.Instruction;
import com.github.icedland.iced.x86.Register;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Plans patches in Go's code. The runtime must never meet an address in a stub where it expects one of its own, so no
 * instruction that may fault is moved, and no return address changes. It does not preempt code that it does not know.
 */
public final class GoPatchPlanner {
    static final int JUMP_BYTES = 5;

    private static final byte[] JUMP = {Relocation.JUMP, 0, 0, 0, 0};
    private static final byte[] CALL = {(byte) 0xe8, 0, 0, 0, 0};
    private static final int MOST_MOVED_BYTES = 16;
    private static final int REACH_BYTES = 128;

    private final MachineCode code;
    private final Claims claims;
    private final Disassembly disassembly;
    private @Nullable FarTargets farTargets;

    public GoPatchPlanner(MachineCode code, Claims claims) {
        this.code = code;
        this.claims = claims;
        disassembly = new Disassembly(code);
    }

    public GoListing listingOf(GoFunction function) {
        return new GoListing(function, disassembly, this::farTargets);
    }

    private FarTargets farTargets() {
        if (farTargets == null) farTargets = new FarTargets(code);
        return farTargets;
    }

    /** At the very start of a function, where its arguments are still in their registers. */
    public Optional<Patch> forArguments(GoListing listing) {
        return listing.startsInLoop() ? Optional.empty() : replacing(listing, listing.start());
    }

    /** The patch stays on this side of the point's {@code otherEnds}, so that a request begins before it ends. */
    public Patch forPassing(GoListing listing, long address, String point, Collection<Long> otherEnds)
            throws Unpatchable {
        List<Long> candidates = Stream.of(listing.onwardFrom(address, address + REACH_BYTES), listing.backFrom(address))
                .flatMap(line -> line.stream()
                        .map(Instruction::getIP)
                        .takeWhile(at -> (at == address || !otherEnds.contains(at)) && !claims.serves(at, point)))
                .toList();
        return choose(listing, candidates, point);
    }

    /** In a function without branches, it may be the patch that begins the call too. */
    public Patch forReturn(GoListing listing, long address, String point) throws Unpatchable {
        var candidates = new ArrayList<>(List.of(address));
        for (Instruction before : listing.backFrom(address)) {
            if (claims.serves(candidates.get(candidates.size() - 1), point)) break;
            candidates.add(before.getIP());
        }
        return choose(listing, candidates, point).asReturn();
    }

    /** One that can be made in a running program comes first. */
    private Patch choose(GoListing listing, List<Long> candidates, String point) throws Unpatchable {
        if (listing.function().isAssembly()) throw new Unpatchable("it is written in Go's assembly");
        if (listing.all().stream().anyMatch(Instruction::isInvalid))
            throw new Unpatchable("its function cannot be decoded");
        if (listing.all().stream().anyMatch(GoPatchPlanner::usesWideVectors))
            throw new Unpatchable("its function uses wide vector registers");
        List<Patch> patches = candidates.stream()
                .flatMap(at -> claims.patchAt(at).or(() -> replacing(listing, at)).stream())
                .toList();
        Patch patch = patches.stream()
                .filter(each -> (each.flags() & Layout.PATCH_NEEDS_STILLNESS) == 0)
                .findFirst()
                .or(() -> patches.stream().findFirst())
                .orElseThrow(() -> new Unpatchable("no instructions there have room for a jump"));
        claims.add(patch, point);
        return patch;
    }

    private static boolean usesWideVectors(Instruction instruction) {
        return instruction.getEncoding() == EncodingKind.EVEX
                || IntStream.range(0, instruction.getOpCount())
                        .map(instruction::getOpRegister)
                        .anyMatch(Register::isYMM);
    }

    /** Moves as many instructions from there as a jump needs room. Only the last may depend on where it lies. */
    private Optional<Patch> replacing(GoListing listing, long start) {
        var bytes = new ByteArrayOutputStream();
        for (Instruction instruction : listing.onwardFrom(start, start + JUMP_BYTES)) {
            Patch.Moved moved = Relocation.of(instruction, disassembly).orElse(null);
            int offset = bytes.size();
            if (moved == null || Relocation.mayFault(instruction) || (moved.isCall() && offset > 0)) break;
            bytes.writeBytes(moved.code());
            int length = (int) (instruction.getNextIP() - start);
            boolean endsInPadding = instruction.getFlowControl() == FlowControl.RETURN
                    && start + JUMP_BYTES <= listing.function().end()
                    && listing.isPaddingFrom(instruction.getNextIP());
            if (length < JUMP_BYTES && !endsInPadding) continue;
            if (bytes.size() > MOST_MOVED_BYTES || (moved.isCall() && length != CALL.length)) break;
            return patch(listing, start, length, after(bytes.toByteArray(), offset, moved), offset > 0);
        }
        return Optional.empty();
    }

    /** The last instruction's displacement now counts from the start of the first. */
    private static Patch.Moved after(byte[] all, int offset, Patch.Moved last) {
        if (last.displacementAt() == 0) return new Patch.Moved(all, 0, false);
        int at = offset + last.displacementAt();
        ByteBuffer words = ByteBuffer.wrap(all).order(ByteOrder.LITTLE_ENDIAN);
        words.putInt(at, words.getInt(at) + offset);
        return new Patch.Moved(all, at, last.isCall());
    }

    private Optional<Patch> patch(GoListing listing, long start, int length, Patch.Moved moved, boolean isSeveral) {
        int checked = Math.max(length, JUMP_BYTES);
        int returnOffset = listing.function().returnOffsetAt(start);
        if (returnOffset < 0 || LongStream.range(start, start + checked).anyMatch(claims::isWritten))
            return Optional.empty();
        boolean isOneStore = start / Layout.FETCH_BLOCK_BYTES == (start + JUMP_BYTES - 1) / Layout.FETCH_BLOCK_BYTES;
        int flags = Layout.PATCH_SWITCHES_STACK | (isSeveral || !isOneStore ? Layout.PATCH_NEEDS_STILLNESS : 0);
        var edit = new Patch.Edit(start, disassembly.bytes(start, checked), moved.isCall() ? CALL : JUMP, 0);
        return Optional.of(new Patch(length, moved, edit, null, returnOffset, flags, false));
    }
}
