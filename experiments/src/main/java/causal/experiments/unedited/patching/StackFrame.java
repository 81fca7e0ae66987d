package causal.experiments.unedited.patching;

import com.github.icedland.iced.x86.FlowControl;
import com.github.icedland.iced.x86.Instruction;
import com.github.icedland.iced.x86.Mnemonic;
import com.github.icedland.iced.x86.OpKind;
import com.github.icedland.iced.x86.Register;

/** How far a function's return address lies above the stack pointer and above the frame pointer, where that is known. */
record StackFrame(long aboveSp, long aboveFp) {
    static final long UNKNOWN = Long.MIN_VALUE;
    static final StackFrame AT_ENTRY = new StackFrame(0, UNKNOWN);

    StackFrame after(Instruction instruction) {
        int mnemonic = instruction.getMnemonic();
        int flow = instruction.getFlowControl();
        if (flow == FlowControl.CALL || flow == FlowControl.INDIRECT_CALL) return this;
        if (mnemonic == Mnemonic.LEAVE) return new StackFrame(plus(aboveFp, -8), UNKNOWN);
        if (mnemonic == Mnemonic.ENTER) return new StackFrame(UNKNOWN, UNKNOWN);
        long sp = plus(aboveSp, -instruction.getStackPointerIncrement());
        return new StackFrame(
                writes(instruction, Register.RSP, Register.ESP) ? aboveResult(instruction) : sp,
                writes(instruction, Register.RBP, Register.EBP) ? aboveResult(instruction) : aboveFp);
    }

    boolean touchesReturnAddress(Instruction instruction) {
        if (instruction.getMnemonic() == Mnemonic.POP) return aboveSp == 0;
        // Compilers make a fence by changing the top of the stack by nothing.
        return Relocation.hasMemoryOperand(instruction)
                && instruction.getMnemonic() != Mnemonic.LEA
                && !instruction.getLockPrefix()
                && aboveOperand(instruction) == 0;
    }

    private static boolean writes(Instruction instruction, int whole, int half) {
        int mnemonic = instruction.getMnemonic();
        if (mnemonic == Mnemonic.PUSH || mnemonic == Mnemonic.CMP || mnemonic == Mnemonic.TEST) return false;
        int first = instruction.getOp0Register();
        return first == whole || first == half || (mnemonic == Mnemonic.XCHG && instruction.getOp1Register() == whole);
    }

    private long aboveResult(Instruction instruction) {
        int result = instruction.getOp0Register();
        if (result != Register.RSP && result != Register.RBP) return UNKNOWN;
        int kind = instruction.getOp1Kind();
        boolean isConstant = kind == OpKind.IMMEDIATE8TO64 || kind == OpKind.IMMEDIATE32TO64;
        return switch (instruction.getMnemonic()) {
            case Mnemonic.SUB -> isConstant ? plus(above(result), instruction.getImmediate(1)) : UNKNOWN;
            case Mnemonic.ADD -> isConstant ? plus(above(result), -instruction.getImmediate(1)) : UNKNOWN;
            case Mnemonic.MOV -> above(instruction.getOp1Register());
            case Mnemonic.LEA -> aboveOperand(instruction);
            default -> UNKNOWN;
        };
    }

    private long aboveOperand(Instruction instruction) {
        if (instruction.getMemoryIndex() != Register.NONE) return UNKNOWN;
        return plus(above(instruction.getMemoryBase()), -instruction.getMemoryDisplacement64());
    }

    private long above(int register) {
        return register == Register.RSP ? aboveSp : register == Register.RBP ? aboveFp : UNKNOWN;
    }

    private static long plus(long distance, long more) {
        return distance == UNKNOWN ? UNKNOWN : distance + more;
    }
}
