package causal.analysis.verdicts;

import causal.analysis.estimation.Estimate;
import causal.core.Location;
import causal.core.Stack;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * One stack's part of the gain of its line. A line's gain is divided among its stacks by their time, so the parts add up.
 *
 * @param frames the stack's, completed where it is a worker's in a parallel region
 * @param gain in percent, and never below 0
 */
public record StackGain(Stack stack, List<String> frames, double nanos, double gain, Worth worth) {
    /** What is known of a stack's line. */
    public enum Worth {
        PAYS,
        WORTHLESS,
        UNSURE,
        OUT_OF_SCOPE
    }

    public static List<StackGain> all(Gains gains) {
        Map<Location, Finding> lines = new HashMap<>();
        gains.ranking(Location.Kind.LINE).findings().forEach(line -> lines.put(line.location(), line));
        var all = new ArrayList<StackGain>();
        gains.rows(Location.Kind.LINE).forEach((location, slices) -> {
            Finding line = lines.get(location);
            Estimate gain = line == null ? null : line.gain();
            Worth worth = line == null || line.shape() == Finding.Shape.NOT_ENOUGH_DATA
                    ? Worth.UNSURE
                    : line.pays() ? Worth.PAYS : Worth.WORTHLESS;
            double perNano =
                    gain == null || worth == Worth.WORTHLESS ? 0 : Math.max(0, gain.value()) / Slice.nanosOf(slices);
            for (Slice slice : slices)
                all.add(new StackGain(slice.stack, slice.frames, slice.nanos, perNano * slice.nanos, worth));
        });
        // An idle thread's waits would fill the picture.
        gains.estimator.sampled.byStack().forEach((stack, spent) -> {
            if (stack.location() == null && stack.isRunning() && spent.nanos() > 0)
                all.add(new StackGain(stack, stack.frames(), spent.nanos(), 0, Worth.OUT_OF_SCOPE));
        });
        return all;
    }
}
