package causal.analysis.verdicts;

import causal.analysis.estimation.Curve;
import causal.core.Location;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * What it takes to join the gains of several rows where this program cannot be asked, as on the page: which rows share
 * time, and which share a curve and so a knee.
 */
public final class Overlaps {
    /**
     * A measured target.
     *
     * @param gains along its curve
     * @param isRival whether it is a context that would become the limit unless it got faster too
     */
    @SuppressWarnings("ArrayRecordComponent") // never compared or hashed
    public record Target(double[] gains, boolean isRival) {}

    /**
     * The time of one stack.
     *
     * @param target the index of the one whose curve stands for it, or -1
     * @param share of that target's time
     */
    public record Part(int target, double share) {}

    private final Gains gains;
    private final List<Target> targets = new ArrayList<>();
    private final List<Part> parts = new ArrayList<>();
    private final IdentityHashMap<Slice, Integer> indices = new IdentityHashMap<>();

    public Overlaps(Gains gains) {
        this.gains = gains;
        Map<Source, Integer> homes = new HashMap<>();
        for (Slice slice : gains.slices) {
            Source home = slice.home;
            indices.put(slice, parts.size());
            parts.add(
                    home == null
                            ? new Part(-1, 0)
                            : new Part(homes.computeIfAbsent(home, this::add), slice.nanos / home.whole.nanos));
        }
    }

    private int add(Source source) {
        double[] curve = IntStream.rangeClosed(0, 100 / Curve.FIT_STEP_PERCENT)
                .mapToDouble(step -> source.at(step * Curve.FIT_STEP_PERCENT).value())
                .toArray();
        targets.add(new Target(curve, Sum.isRival(source, gains.estimator)));
        return targets.size() - 1;
    }

    public List<Target> targets() {
        return targets;
    }

    public List<Part> parts() {
        return parts;
    }

    /** The indices of each row's parts. */
    public Map<Location, int[]> partsOfRows(Location.Kind view) {
        Map<Location, int[]> rows = new HashMap<>();
        gains.rows(view)
                .forEach((row, slices) -> rows.put(
                        row,
                        slices.stream()
                                .mapToInt(slice -> indices.getOrDefault(slice, 0))
                                .toArray()));
        return rows;
    }
}
