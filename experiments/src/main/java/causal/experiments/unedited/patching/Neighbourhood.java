package causal.experiments.unedited.patching;

import causal.experiments.code.elf.MachineCode;
import com.github.icedland.iced.x86.FlowControl;
import com.github.icedland.iced.x86.Instruction;
import com.github.icedland.iced.x86.Mnemonic;
import com.github.icedland.iced.x86.OpKind;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;

/** The code around an address: which instructions run whenever that one does, and which bytes never run. */
final class Neighbourhood {
    private static final int MOST_STEPS = 32;
    /** So many of the longest instructions, a short jump from there, and a short branch to where that ends. */
    private static final int REACH_BYTES = 1024;

    private static final int LEAST_ALIGNMENT = 8;

    private final MachineCode code;
    private final FarTargets farTargets;
    private final NavigableMap<Long, Instruction> listing;
    private final Set<Long> nearTargets = new HashSet<>();
    private final Set<Long> padding = new HashSet<>();
    private final Collection<Instruction> function;

    /** The address must lie in a function. */
    Neighbourhood(long address, MachineCode code, Disassembly disassembly, FarTargets farTargets) {
        this.code = code;
        this.farTargets = farTargets;
        Map.Entry<Long, Long> own = code.functionAt(address).orElseThrow();
        listing = disassembly.between(
                Math.min(own.getKey(), address - REACH_BYTES),
                Math.max(own.getValue(), address + REACH_BYTES),
                code.codeAt(address).orElseThrow());
        function = listing.subMap(own.getKey(), own.getValue()).values();
        listing.values().forEach(this::noteTargets);
        for (Instruction instruction : listing.values()) {
            if (endsTheWay(instruction)) notePaddingAt(instruction.getNextIP());
        }
    }

    private void noteTargets(Instruction instruction) {
        nearTargets.add(instruction.getNearBranchTarget());
        // A label's address, in code that is not position-independent.
        for (int i = 0; i < instruction.getOpCount(); i++) {
            int kind = instruction.getOpKind(i);
            if (kind == OpKind.IMMEDIATE32 || kind == OpKind.IMMEDIATE32TO64 || kind == OpKind.IMMEDIATE64)
                nearTargets.add(instruction.getImmediate(i));
        }
    }

    /** Code written by hand can run through the padding from one function into the next. */
    private static boolean endsTheWay(Instruction instruction) {
        int flow = instruction.getFlowControl();
        return flow == FlowControl.RETURN
                || flow == FlowControl.UNCONDITIONAL_BRANCH
                || flow == FlowControl.INDIRECT_BRANCH
                || instruction.getMnemonic() == Mnemonic.UD2;
    }

    private void notePaddingAt(long start) {
        if (code.functionAt(start - 1).isEmpty()) return;
        long end = start;
        while (isFiller(end)) end += Objects.requireNonNull(listing.get(end)).getLength();
        end = Math.min(end, start + 64) & -LEAST_ALIGNMENT;
        if (!isEntered(start, end)) LongStream.range(start, end).forEach(padding::add);
    }

    private boolean isFiller(long address) {
        Instruction instruction = listing.get(address);
        return instruction != null
                && (instruction.getMnemonic() == Mnemonic.NOP || instruction.getMnemonic() == Mnemonic.INT3)
                && !code.functions().containsKey(address);
    }

    /** The function's instructions, or those of its hot or cold part. */
    Collection<Instruction> function() {
        return function;
    }

    boolean startsInstruction(long address) {
        return listing.containsKey(address);
    }

    /** Whether some branch or pointer may lead to one of these addresses. */
    boolean isEntered(long from, long to) {
        return LongStream.range(from, to).anyMatch(at -> farTargets.contains(at) || nearTargets.contains(at));
    }

    boolean isPadding(long address) {
        return padding.contains(address);
    }

    /** The instruction there and those that follow it in a straight line, short of a fence. */
    List<Instruction> onwardFrom(long address, LongPredicate isFence) {
        var line = new ArrayList<Instruction>();
        for (Instruction next : listing.tailMap(address, true).values()) {
            if (line.size() == MOST_STEPS || isFence.test(next.getIP())) break;
            if (!line.isEmpty() && !leadsAloneTo(line.get(line.size() - 1), next.getIP())) break;
            line.add(next);
        }
        return line;
    }

    /** Those that lead there in a straight line, nearest first. */
    List<Instruction> backFrom(long address, LongPredicate isFence) {
        var line = new ArrayList<Instruction>();
        long next = address;
        for (Instruction before :
                listing.headMap(address, false).descendingMap().values()) {
            if (line.size() == MOST_STEPS || isFence.test(before.getIP()) || !leadsAloneTo(before, next)) break;
            // After a jump, these may be padding before a landing pad.
            if (isFiller(before.getIP())) break;
            line.add(before);
            next = before.getIP();
        }
        return line;
    }

    /** And at once, which a repeated instruction does not. */
    private boolean leadsAloneTo(Instruction instruction, long next) {
        return instruction.getNextIP() == next
                && instruction.getFlowControl() == FlowControl.NEXT
                && !instruction.isStringInstruction()
                && !isEntered(instruction.getIP() + 1, next + 1)
                && code.functionAt(next).equals(code.functionAt(instruction.getIP()));
    }
}
