package causal.analysis.verdicts;

import causal.analysis.estimation.Estimate;
import causal.core.Stack;
import java.util.List;
import java.util.Optional;

/**
 * The whole program's page faults. They are spread over the lines that first touch memory, but have one cure.
 *
 * @param share of the running time
 * @param gain from having none
 */
public record PageFaults(double share, Estimate gain) {
    private static final double NOTABLE_SHARE = 0.1;

    /** Empty unless they matter. */
    public static Optional<PageFaults> of(Gains gains) {
        List<Slice> running =
                gains.slices.stream().filter(slice -> slice.stack.isRunning()).toList();
        List<Slice> faults = running.stream()
                .filter(slice -> slice.stack.setting().kernel() == Stack.Kernel.PAGE_FAULT)
                .toList();
        double share = Slice.nanosOf(faults) / Slice.nanosOf(running);
        if (!(share >= NOTABLE_SHARE)) return Optional.empty();
        Sum sum = gains.derivation.of(faults, slice -> 1, null);
        return sum.hasFigure() && sum.restsOnPayers(100)
                ? Optional.of(new PageFaults(share, sum.at(100)))
                : Optional.empty();
    }
}
