package causal.experiments.code;

import causal.experiments.code.elf.CodeBlock;
import java.nio.file.Path;
import java.util.List;

/** A runtime whose frames the shim adds to native stacks. Its code is a module of its own, which no file holds. */
public interface FrameSource {
    int moduleId();

    /** The function around one of its raw frames. */
    CodeBlock blockAt(long address);

    /** Whether any process of the program has this runtime. */
    boolean isInUse();

    /** Whether this module is the runtime itself or starts it, and so is in scope only if a flag asks for it. */
    boolean isMadeOf(int moduleId, Path file);

    /** Tells one build of the user's code from another. Only while it is in use. */
    String build();

    /** Whether experiments would still mislead, as while a compiler works. Asked from the program's first visit on. */
    boolean isWarmingUp(long now);

    /** What the scope flags take here, for a user whose flags have matched nothing. */
    String scopeAdvice();

    List<String> notes();
}
