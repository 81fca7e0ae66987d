package causal.analysis.verdicts;

import causal.core.Location;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A subtree with which to open a report whose gain is spread too thinly for any line to matter.
 *
 * @param path the functions in scope through which it is mostly reached, outermost first
 */
public record Lead(Finding finding, List<String> path) {
    /** The gain is spread thinly if the best line has less of it. */
    private static final double THIN_SHARE = 0.15;

    private static final double MOST = 0.75;
    /** An outermost function with more of the gain than this is just the program under another name. */
    private static final double ALL = 0.95;
    /** A branch holds between these shares of the first lead's gain. */
    private static final double LARGEST_BRANCH = 0.7;

    private static final double SMALLEST_BRANCH = 0.1;
    private static final int MOST_LEADS = 4;

    private record Subtree(Finding finding, List<Slice> slices, double worth, List<String> callers) {
        int depth() {
            return callers.size();
        }

        List<String> callersInScope(Gains gains) {
            return callers.stream().filter(gains::isInScope).distinct().toList();
        }
    }

    /** The smallest subtree that holds most of the gain, and then its largest branches. Empty if a line will do. */
    public static List<Lead> all(Gains gains) {
        Map<Location, Double> worthPerNano = new HashMap<>();
        double total = 0;
        double best = 0;
        for (Finding line : gains.ranking(Location.Kind.LINE).findings()) {
            if (line.gain() == null || line.shape() == Finding.Shape.NOT_ENOUGH_DATA || line.rank() == 0) continue;
            double gain = Math.max(0, line.gain().value());
            worthPerNano.put(
                    line.location(),
                    gain
                            / Math.max(
                                    1,
                                    gains.estimator.sampled.in(line.location()).nanos()));
            total += gain;
            best = Math.max(best, gain);
        }
        if (best >= THIN_SHARE * total) return List.of();
        Map<Location, List<Slice>> rows = gains.rows(Location.Kind.SUBTREE);
        List<Subtree> subtrees = new ArrayList<>();
        for (Finding finding : gains.ranking(Location.Kind.SUBTREE).findings()) {
            List<Slice> slices = rows.get(finding.location());
            if (slices == null
                    || !finding.pays()
                    || !gains.isInScope(finding.location().name())) continue;
            double worth = slices.stream()
                    .mapToDouble(slice -> slice.nanos * worthPerNano.getOrDefault(slice.line, 0.0))
                    .sum();
            var subtree = new Subtree(finding, slices, worth, pathTo(finding, slices));
            if (worth <= ALL * total || !subtree.callersInScope(gains).isEmpty()) subtrees.add(subtree);
        }
        return choose(subtrees, total).stream()
                .map(chosen -> new Lead(chosen.finding, chosen.callersInScope(gains)))
                .toList();
    }

    private static List<Subtree> choose(List<Subtree> subtrees, double total) {
        List<Subtree> chosen = new ArrayList<>();
        subtrees.stream()
                .filter(each -> each.worth >= MOST * total)
                .min(Comparator.comparingDouble((Subtree each) -> Slice.nanosOf(each.slices))
                        .thenComparing(each -> -each.depth()))
                .ifPresent(chosen::add);
        double whole = chosen.isEmpty() ? total : chosen.get(0).worth;
        double largest = chosen.isEmpty() ? total : LARGEST_BRANCH * whole;
        Set<Slice> taken = new HashSet<>();
        subtrees.sort(Comparator.comparingDouble((Subtree each) -> -each.worth).thenComparing(each -> -each.depth()));
        for (Subtree each : subtrees) {
            if (chosen.size() == MOST_LEADS || each.worth < SMALLEST_BRANCH * whole) break;
            if (each.worth > largest
                    || 5
                                    * Slice.nanosOf(each.slices.stream()
                                            .filter(taken::contains)
                                            .toList())
                            > Slice.nanosOf(each.slices)) continue;
            chosen.add(each);
            taken.addAll(each.slices);
        }
        return chosen;
    }

    private static List<String> pathTo(Finding subtree, List<Slice> slices) {
        List<String> frames = Collections.max(slices, Comparator.comparingDouble(slice -> slice.nanos)).frames;
        return frames.subList(0, frames.indexOf(subtree.location().name()));
    }
}
