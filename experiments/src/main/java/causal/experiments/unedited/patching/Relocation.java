package causal.experiments.unedited.patching;

import causal.experiments.protocol.Patch.Moved;
import com.github.icedland.iced.x86.Code;
import com.github.icedland.iced.x86.ConditionCode;
import com.github.icedland.iced.x86.FlowControl;
import com.github.icedland.iced.x86.Instruction;
import com.github.icedland.iced.x86.Mnemonic;
import com.github.icedland.iced.x86.OpKind;
import com.github.icedland.iced.x86.Register;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Optional;
import java.util.Set;

/** What an instruction becomes in a stub. */
final class Relocation {
    static final byte JUMP = (byte) 0xe9;

    /** Indirect branches must land on the first, and the others trap or depend on where they are. */
    private static final Set<Integer> STAYS =
            Set.of(Mnemonic.ENDBR64, Mnemonic.HLT, Mnemonic.POPFQ, Mnemonic.FNSTENV, Mnemonic.FNSAVE);

    private Relocation() {}

    /** Empty if it would not do the same there. */
    static Optional<Moved> of(Instruction instruction, Disassembly disassembly) {
        int code = instruction.getCode();
        long distance = instruction.getNearBranchTarget() - instruction.getIP();
        if (code == Code.JMP_REL8_64 || code == Code.JMP_REL32_64 || code == Code.CALL_REL32_64)
            return displaced(new byte[] {JUMP, 0, 0, 0, 0}, 1, distance, code == Code.CALL_REL32_64);
        if (instruction.isJccShortOrNear()) {
            byte opcode = (byte) (0x80 + instruction.getConditionCode() - ConditionCode.O);
            return displaced(new byte[] {0x0f, opcode, 0, 0, 0, 0}, 2, distance, false);
        }
        byte[] bytes = disassembly.bytes(instruction.getIP(), instruction.getLength());
        boolean isRelative = hasMemoryOperand(instruction) && instruction.isIPRelativeMemoryOperand();
        boolean callsImport = code == Code.CALL_RM64 && isRelative && bytes.length == 6;
        if (callsImport) bytes = Arrays.copyOf(new byte[] {(byte) 0xff, 0x25}, 6);
        else if (!runsAnywhere(instruction)) return Optional.empty();
        if (!isRelative) return Optional.of(new Moved(bytes, 0, false));
        int at = disassembly.offsetsIn(instruction).displacementOffset;
        return displaced(bytes, at, instruction.ipRelativeMemoryAddress() - instruction.getIP(), callsImport);
    }

    /** Whether the program's own data can make it raise a signal. */
    static boolean mayFault(Instruction instruction) {
        int mnemonic = instruction.getMnemonic();
        if (mnemonic == Mnemonic.DIV || mnemonic == Mnemonic.IDIV) return true;
        if (!hasMemoryOperand(instruction) || mnemonic == Mnemonic.LEA || mnemonic == Mnemonic.NOP) return false;
        int base = instruction.getMemoryBase();
        boolean isLocal = base == Register.RSP || (base == Register.RBP && instruction.getMemoryDisplacement64() < 0);
        return instruction.getMemoryIndex() != Register.NONE
                || !(isLocal || base == Register.RIP || base == Register.NONE);
    }

    static boolean hasMemoryOperand(Instruction instruction) {
        return instruction.hasOpKind(OpKind.MEMORY);
    }

    private static boolean runsAnywhere(Instruction instruction) {
        boolean staysOrLeaves = instruction.getFlowControl() == FlowControl.NEXT
                || instruction.getCode() == Code.RETNQ
                || instruction.getCode() == Code.JMP_RM64;
        return staysOrLeaves
                && !STAYS.contains(instruction.getMnemonic())
                && !instruction.isStringInstruction()
                && instruction.getMemoryBase() != Register.EIP;
    }

    private static Optional<Moved> displaced(byte[] code, int at, long distance, boolean isCall) {
        if (distance != (int) distance) return Optional.empty();
        ByteBuffer.wrap(code).order(ByteOrder.LITTLE_ENDIAN).putInt(at, (int) distance);
        return Optional.of(new Moved(code, at, isCall));
    }
}
