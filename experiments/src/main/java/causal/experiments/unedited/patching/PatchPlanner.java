package causal.experiments.unedited.patching;

import causal.experiments.code.elf.MachineCode;
import causal.experiments.protocol.Patch;
import com.github.icedland.iced.x86.Instruction;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongPredicate;
import java.util.stream.Stream;

/** Chooses the instruction that stands for a place, among those that run whenever the place does. */
public final class PatchPlanner {
    /** Of Go, GraalVM and .NET. Their stacks are small or move, or they look addresses up in tables. */
    private static final List<String> RUNTIME_SECTIONS =
            List.of(".gopclntab", ".go.buildinfo", ".note.go.buildid", ".svm_heap", "__managedcode");

    /** The same for HotSpot, OCaml, CoreCLR and split stacks. */
    private static final List<String> RUNTIME_FUNCTIONS =
            List.of("JNI_CreateJavaVM", "caml_start_program", "coreclr_initialize", "__morestack");

    private final MachineCode code;
    private final Claims claims;
    private final Disassembly disassembly;
    private final FarTargets farTargets;
    private final boolean isRuntime;

    public PatchPlanner(MachineCode code, Claims claims) {
        this.code = code;
        this.claims = claims;
        disassembly = new Disassembly(code);
        farTargets = new FarTargets(code);
        isRuntime =
                RUNTIME_SECTIONS.stream().anyMatch(name -> code.section(name).isPresent())
                        || code.definesAnyOf(RUNTIME_FUNCTIONS);
    }

    /** The patch stays on this side of the point's {@code otherEnds}, so that a request begins before it ends. */
    public Patch forPassing(long address, String point, Collection<Long> otherEnds) throws Unpatchable {
        Neighbourhood around = examine(address);
        LongPredicate isFence = at -> at != address && (otherEnds.contains(at) || claims.serves(at, point));
        List<Instruction> candidates = Stream.concat(
                        around.onwardFrom(address, isFence).stream(), around.backFrom(address, isFence).stream())
                .toList();
        return choose(candidates, around, point);
    }

    /** For a function whose return the shim will divert. */
    public Patch forTiming(long entry, String point) throws Unpatchable {
        Neighbourhood around = examine(entry);
        if (new ReturnAddressUse(code, disassembly, farTargets).isReachedFrom(entry))
            throw new Unpatchable("it uses its own return address");
        var candidates = new ArrayList<Instruction>();
        Map<Long, Long> returnOffsets = new HashMap<>();
        StackFrame frame = StackFrame.AT_ENTRY;
        for (Instruction instruction : around.onwardFrom(entry, at -> false)) {
            if (frame.aboveSp() < 0 || frame.aboveSp() > Integer.MAX_VALUE) break;
            candidates.add(instruction);
            returnOffsets.put(instruction.getIP(), frame.aboveSp());
            frame = frame.after(instruction);
        }
        Patch patch = choose(candidates, around, point);
        return patch.withReturnOffset(
                returnOffsets.getOrDefault(patch.address(), 0L).intValue());
    }

    private Neighbourhood examine(long address) throws Unpatchable {
        if (isRuntime) throw new Unpatchable("its file holds a runtime that manages its own stacks");
        if (code.hasTextRelocations()) throw new Unpatchable("the loader changes its file's code");
        if (code.functionAt(address).isEmpty()) throw new Unpatchable("it has no unwind table");
        var around = new Neighbourhood(address, code, disassembly, farTargets);
        if (!around.startsInstruction(address) || around.function().stream().anyMatch(Instruction::isInvalid))
            throw new Unpatchable("its function cannot be decoded");
        if (around.function().stream().anyMatch(this::startsRestartableSequence))
            throw new Unpatchable("its function has a sequence that the kernel restarts");
        return around;
    }

    private boolean startsRestartableSequence(Instruction instruction) {
        return instruction.isIPRelativeMemoryOperand()
                && code.sectionAt(instruction.ipRelativeMemoryAddress())
                        .filter(section -> section.name().equals("__rseq_cs"))
                        .isPresent();
    }

    /** Padding is scarce and keeps its jump after a detach, and an overlap needs one part of the memory to be free. */
    private Patch choose(List<Instruction> candidates, Neighbourhood around, String point) throws Unpatchable {
        var jumps = new Jumps(disassembly, around, claims);
        // No unwinder can leave a stub, and some programs throw exceptions from the handlers of faults.
        boolean avoidsFaults = code.section(".gcc_except_table").isPresent();
        List<Instruction> usable = candidates.stream()
                .filter(each -> !claims.serves(each.getIP(), point))
                .filter(each -> !around.isEntered(each.getIP() + 1, each.getNextIP()))
                .filter(each -> !(avoidsFaults && Relocation.mayFault(each)))
                .toList();
        Patch patch = Stream.of(
                        usable.stream().map(each -> claims.patchAt(each.getIP()).or(() -> jumps.inPlaceOf(each))),
                        usable.stream().map(jumps::throughPadding),
                        usable.stream()
                                .filter(each -> code.isPositionIndependent())
                                .map(jumps::overlappingTheNext))
                .flatMap(way -> way)
                .flatMap(Optional::stream)
                .findFirst()
                .orElseThrow(() -> new Unpatchable("no instruction there has room for a jump"));
        claims.add(patch, point);
        return patch;
    }
}
