package causal.experiments.unedited.patching;

import com.github.icedland.iced.x86.Code;
import com.github.icedland.iced.x86.Instruction;
import com.github.icedland.iced.x86.Mnemonic;
import com.github.icedland.iced.x86.Register;
import java.util.List;
import java.util.Optional;

/**
 * Where Go's runtime keeps a thread's goroutines. It differs with the version and the linker, and a stripped file says it
 * only in its code.
 *
 * @param g from the thread pointer to the current g
 * @param curg in a thread's m, to the goroutine that it runs
 */
public record GoOffsets(int g, int curg) {
    private static final int M_IN_G = 48;
    private static final int SAVED_SP_IN_G = 56;

    /**
     * From runtime.systemstack, which loads the g and its m, insists that the g is the m's goroutine, and takes up a saved
     * stack pointer. Empty if the fields of a g that the shim relies on lie elsewhere.
     */
    public static Optional<GoOffsets> readFrom(GoListing systemStack) {
        List<Instruction> code = List.copyOf(systemStack.all());
        int g = 0;
        int curg = 0;
        for (int i = 1; i < code.size(); i++) {
            Instruction before = code.get(i - 1);
            Instruction each = code.get(i);
            if (g == 0 && each.getSegmentPrefix() == Register.FS) {
                if (each.getMemoryBase() == Register.NONE) g = (int) each.getMemoryDisplacement64();
                else if (before.getCode() == Code.MOV_RM64_IMM32) g = (int) before.getImmediate(1);
            }
            if (curg == 0 && before.getCode() == Code.CMP_R64_RM64 && each.getMnemonic() == Mnemonic.JNE)
                curg = (int) before.getMemoryDisplacement64();
        }
        boolean isKnown = g < 0 && curg > 0 && loads(code, M_IN_G) && loads(code, SAVED_SP_IN_G);
        return isKnown ? Optional.of(new GoOffsets(g, curg)) : Optional.empty();
    }

    private static boolean loads(List<Instruction> code, int field) {
        return code.stream()
                .anyMatch(each -> each.getCode() == Code.MOV_R64_RM64 && each.getMemoryDisplacement64() == field);
    }
}
