package causal.experiments.unedited.patching;

import causal.experiments.code.elf.MachineCode;
import com.github.icedland.iced.x86.FlowControl;
import com.github.icedland.iced.x86.Instruction;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Set;

/** Finds out whether a function, or one that it jumps to, would notice that its return address has been replaced. */
final class ReturnAddressUse {
    /** What they find depends on the module that they return to. */
    private static final Set<String> ASK_FOR_THEIR_CALLER = Set.of("dlopen", "dlmopen", "dlsym", "dlvsym");

    private record Step(long address, StackFrame frame) {}

    private final MachineCode code;
    private final Disassembly disassembly;
    private final FarTargets targets;
    /** Sure ways first: a call may never return, and the cases of a computed jump are a guess. */
    private final Deque<Step> steps = new ArrayDeque<>();

    private final Set<Long> seen = new HashSet<>();
    private final Set<Long> functionsWithCases = new HashSet<>();

    ReturnAddressUse(MachineCode code, Disassembly disassembly, FarTargets targets) {
        this.code = code;
        this.disassembly = disassembly;
        this.targets = targets;
    }

    boolean isReachedFrom(long entry) {
        steps.add(new Step(entry, StackFrame.AT_ENTRY));
        while (!steps.isEmpty()) {
            Step step = steps.removeFirst();
            if (!seen.add(step.address())) continue;
            Instruction instruction = disassembly.at(step.address());
            if (step.frame().touchesReturnAddress(instruction) || jumpsToAsker(instruction)) return true;
            addStepsAfter(instruction, step.frame().after(instruction));
        }
        return false;
    }

    private boolean jumpsToAsker(Instruction instruction) {
        return instruction.getFlowControl() == FlowControl.INDIRECT_BRANCH
                && instruction.isIPRelativeMemoryOperand()
                && ASK_FOR_THEIR_CALLER.contains(code.importAt(instruction.ipRelativeMemoryAddress()));
    }

    private void addStepsAfter(Instruction instruction, StackFrame frame) {
        Step next = new Step(instruction.getNextIP(), frame);
        Step target = new Step(instruction.getNearBranchTarget(), frame);
        switch (instruction.getFlowControl()) {
            case FlowControl.RETURN, FlowControl.EXCEPTION, FlowControl.INTERRUPT -> {}
            case FlowControl.UNCONDITIONAL_BRANCH -> steps.addFirst(target);
            case FlowControl.CONDITIONAL_BRANCH -> {
                steps.addFirst(target);
                steps.addFirst(next);
            }
            case FlowControl.INDIRECT_BRANCH -> {
                if (!instruction.isIPRelativeMemoryOperand()) addCases(instruction.getIP(), frame);
            }
            case FlowControl.CALL, FlowControl.INDIRECT_CALL -> {
                if (code.functionAt(next.address()).equals(code.functionAt(instruction.getIP()))) steps.addLast(next);
            }
            default -> steps.addFirst(next);
        }
    }

    private void addCases(long jump, StackFrame frame) {
        var function = code.functionAt(jump).orElse(null);
        if (function == null || !functionsWithCases.add(function.getKey())) return;
        var listing = disassembly.between(
                function.getKey(), function.getValue(), code.codeAt(jump).orElseThrow());
        // With nothing on the stack, it may as well be a call in the place of a return.
        StackFrame atCase = frame.aboveSp() == 0 ? new StackFrame(StackFrame.UNKNOWN, StackFrame.UNKNOWN) : frame;
        for (long address : listing.keySet()) {
            if (targets.contains(address)) steps.addLast(new Step(address, atCase));
        }
    }
}
