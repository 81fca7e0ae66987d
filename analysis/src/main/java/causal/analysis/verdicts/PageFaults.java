package causal.analysis.verdicts;

import causal.analysis.estimation.Estimate;
import causal.core.Stack;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The whole program's page faults. They are spread over the lines that first touch memory, but have one cure.
 *
 * @param share of the running time
 * @param gain from having none, and so none of the calls that get new pages from the kernel and give them back; empty
 *     until it is clear that there is one
 */
public record PageFaults(double share, Optional<Estimate> gain) {
    private static final double NOTABLE_SHARE = 0.1;
    private static final Pattern MAPS_MEMORY = Pattern.compile("_*(s?brk|mmap(64)?|munmap|mremap|madvise)");

    /** Empty unless they matter. */
    public static Optional<PageFaults> of(Gains gains) {
        List<Slice> running =
                gains.slices.stream().filter(slice -> slice.stack.isRunning()).toList();
        List<Slice> faults = running.stream()
                .filter(slice -> slice.stack.setting().kernel() == Stack.Kernel.PAGE_FAULT)
                .toList();
        double share = Slice.nanosOf(faults) / Slice.nanosOf(running);
        if (!(share >= NOTABLE_SHARE)) return Optional.empty();
        List<Slice> spared = Stream.concat(faults.stream(), running.stream().filter(PageFaults::mapsMemory))
                .toList();
        Sum sum = gains.derivation.of(spared, slice -> 1, null);
        boolean isClear =
                sum.hasFigure() && sum.restsOnPayers(100) && sum.at(100).low() > 0;
        return Optional.of(new PageFaults(share, isClear ? Optional.of(sum.at(100)) : Optional.empty()));
    }

    private static boolean mapsMemory(Slice slice) {
        return slice.stack.setting().kernel() == Stack.Kernel.SYSTEM_CALL
                && !slice.frames.isEmpty()
                && MAPS_MEMORY
                        .matcher(slice.frames.get(slice.frames.size() - 1))
                        .matches();
    }
}
