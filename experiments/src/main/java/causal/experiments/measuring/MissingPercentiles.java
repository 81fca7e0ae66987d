package causal.experiments.measuring;

import causal.analysis.estimation.Pairing;
import causal.experiments.protocol.Point;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** Says, once for each latency point, why too few of its ends could be paired with a begin to give percentiles. */
final class MissingPercentiles {
    /** While the program runs, a few odd requests at its start say nothing about the rest. */
    private static final long TELLING_ENDS = 200;

    private final Consumer<String> notes;
    private final Set<Point> explained = new HashSet<>();

    MissingPercentiles(Consumer<String> notes) {
        this.notes = notes;
    }

    void review(List<Point> points, boolean isLast) {
        for (Point point : points) {
            if (!point.isLatency()) continue;
            long unpaired = point.overlappingEnds() + point.foreignEnds() + point.countedEnds();
            if (unpaired < (isLast ? 1 : TELLING_ENDS)) continue;
            if (Pairing.isEnough(point.visits() - unpaired, point.visits()) || !explained.add(point)) continue;
            notes.accept(
                    "the latency at \"%s\" has a mean but no percentiles: %s".formatted(point.name(), cause(point)));
        }
    }

    private static String cause(Point point) {
        if (point.countedEnds() > point.overlappingEnds() + point.foreignEnds())
            return "Coz's macros only count begins and ends. Use ROCPROFSYS_CAUSAL_BEGIN and _END to pair them.";
        // A thread that hands its requests over seems to have many open, so any foreign ends are the likelier cause.
        return (point.foreignEnds() > point.overlappingEnds() / 10
                        ? "its requests end on another thread than they began on"
                        : "its requests overlap on one thread")
                + ", so an end cannot be paired with its begin. Pair them with rocprofsys_causal_start and _finish.";
    }
}
