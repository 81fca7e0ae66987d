package causal.experiments.code.elf;

import causal.core.LocationInfo;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One contiguous piece of a module's code, usually a function. Addresses are the file's own virtual addresses, and
 * ends are exclusive. A module's blocks never overlap.
 *
 * @param ranges in order, covering the block without gaps
 */
public record CodeBlock(long start, long end, List<Range> ranges) {
    /**
     * Addresses that all mean the same. The last three describe the innermost frame in scope, inlined or not.
     *
     * @param frames function names, outermost first, in scope or not; more than one where code is inlined
     * @param function null when no frame here is in scope
     * @param line null also where there is no line information
     * @param inlinedAt the next line in scope outward, where that function is inlined
     */
    public record Range(
            long start,
            long end,
            List<String> frames,
            @Nullable LocationInfo function,
            @Nullable LocationInfo line,
            @Nullable LocationInfo inlinedAt) {}
}
