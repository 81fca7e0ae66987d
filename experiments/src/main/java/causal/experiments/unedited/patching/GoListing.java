package causal.experiments.unedited.patching;

import causal.experiments.code.go.GoFunction;
import com.github.icedland.iced.x86.Code;
import com.github.icedland.iced.x86.FlowControl;
import com.github.icedland.iced.x86.Instruction;
import com.github.icedland.iced.x86.Mnemonic;
import com.github.icedland.iced.x86.OpKind;
import com.github.icedland.iced.x86.Register;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongPredicate;
import java.util.function.Supplier;

/** The instructions of one Go function, and which of them stand for its start, its returns and parts of its source. */
public final class GoListing {
    /** The longest check of the stack has so many instructions. */
    private static final int CHECK_INSTRUCTIONS = 6;

    private static final Set<Long> GUARDS_IN_G = Set.of(16L, 24L);

    private final GoFunction function;
    private final NavigableMap<Long, Instruction> instructions = new TreeMap<>();
    private final Set<Long> targets = new HashSet<>();
    private final Supplier<FarTargets> farTargets;
    private final boolean hasJumpTable;

    GoListing(GoFunction function, Disassembly disassembly, Supplier<FarTargets> farTargets) {
        this.function = function;
        this.farTargets = farTargets;
        for (long at = function.entry(); at < function.end(); ) {
            Instruction instruction = disassembly.at(at);
            instructions.put(at, instruction);
            if (instruction.isInvalid()) break;
            targets.add(instruction.getNearBranchTarget());
            at = instruction.getNextIP();
        }
        hasJumpTable = !function.isAssembly()
                && all().stream().anyMatch(each -> each.getFlowControl() == FlowControl.INDIRECT_BRANCH);
    }

    public GoFunction function() {
        return function;
    }

    Collection<Instruction> all() {
        return instructions.values();
    }

    /** The first instruction after the check of the stack, which runs again whenever the stack has had to grow. */
    public long start() {
        List<Instruction> first = all().stream().limit(CHECK_INSTRUCTIONS).toList();
        for (int i = 1; i < first.size(); i++) {
            Instruction before = first.get(i - 1);
            boolean isCheck = before.getMnemonic() == Mnemonic.CMP
                    && before.getMemoryBase() == Register.R14
                    && GUARDS_IN_G.contains(before.getMemoryDisplacement64());
            if (isCheck && first.get(i).getMnemonic() == Mnemonic.JBE)
                return first.get(i).getNextIP();
        }
        return function.entry();
    }

    /** Whether a loop leads back to the start, so that no instruction runs once for each call. */
    public boolean startsInLoop() {
        long start = start();
        return all().stream().anyMatch(each -> !each.isCallNear() && each.getNearBranchTarget() == start);
    }

    public List<Long> returns() {
        return all().stream()
                .filter(each -> each.getCode() == Code.RETNQ)
                .map(Instruction::getIP)
                .toList();
    }

    /** Whether it can also end by jumping to another function. */
    public boolean jumpsAway() {
        return all().stream()
                .filter(Instruction::isJmpShortOrNear)
                .anyMatch(each -> !instructions.containsKey(each.getNearBranchTarget()));
    }

    /** The first instruction of a part of the source. Copies between registers and the stack can lie far from theirs. */
    public Optional<Long> firstOf(LongPredicate isInPart) {
        List<Instruction> part = instructions.tailMap(start(), true).values().stream()
                .filter(each -> isInPart.test(each.getIP()))
                .toList();
        if (isInPart.test(function.entry()) && start() != function.entry()) return Optional.of(start());
        return part.stream()
                .filter(each -> !onlyCopies(each))
                .findFirst()
                .or(() -> part.stream().findFirst())
                .map(Instruction::getIP);
    }

    private static boolean onlyCopies(Instruction instruction) {
        if (instruction.isJmpShortOrNear()) return true;
        boolean isMove = instruction.getMnemonic() == Mnemonic.MOV || instruction.getMnemonic() == Mnemonic.MOVSD;
        if (Relocation.hasMemoryOperand(instruction)) return isMove && instruction.getMemoryBase() == Register.RSP;
        return isMove && instruction.getOp1Kind() == OpKind.REGISTER;
    }

    /**
     * Where an inlined call starts. The compiler marks that with a no-op, unless it has some other instruction on the
     * call's line, which may then run more often than the call.
     */
    public long startOfInlined(long mark, LongPredicate isInCall) {
        Instruction marking = instructions.get(mark);
        if (marking != null && marking.getMnemonic() == Mnemonic.NOP) return mark;
        return firstOf(isInCall).filter(first -> !loopsOver(first, isInCall)).orElse(mark);
    }

    private boolean loopsOver(long address, LongPredicate isInPart) {
        return instructions.tailMap(address, true).values().stream()
                .filter(each -> each.isJccShortOrNear() || each.isJmpShortOrNear())
                .anyMatch(each -> each.getNearBranchTarget() <= address
                        && isInPart.test(each.getIP())
                        && isInPart.test(each.getNearBranchTarget()));
    }

    /** The instruction there and those that run just as often after it, up to a call, a branch or the end. */
    List<Instruction> onwardFrom(long address, long end) {
        var line = new ArrayList<Instruction>();
        if (!instructions.containsKey(address)) return line;
        for (Instruction next : instructions.subMap(address, end).values()) {
            if (!line.isEmpty() && !leadsAloneOn(line.get(line.size() - 1))) break;
            line.add(next);
        }
        return line;
    }

    /** Those that run just as often before it, nearest first. */
    List<Instruction> backFrom(long address) {
        if (!instructions.containsKey(address)) return List.of();
        return instructions.headMap(address, false).descendingMap().values().stream()
                .takeWhile(this::leadsAloneOn)
                .toList();
    }

    private boolean leadsAloneOn(Instruction instruction) {
        long next = instruction.getNextIP();
        return instruction.getFlowControl() == FlowControl.NEXT
                && !instruction.isStringInstruction()
                && !targets.contains(next)
                && !(hasJumpTable
                        && next > start() + GoPatchPlanner.JUMP_BYTES
                        && farTargets.get().contains(next));
    }

    /** Whether nothing but padding lies from there to the function's end. */
    boolean isPaddingFrom(long address) {
        return instructions.tailMap(address, true).values().stream()
                .allMatch(each -> each.getMnemonic() == Mnemonic.INT3);
    }
}
