package causal.analysis.verdicts;

import causal.analysis.estimation.Estimate;
import causal.analysis.estimation.SampledTime;
import causal.analysis.verdicts.Finding.Shape;
import causal.core.Location;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Puts findings in order, with call sites under their location, and tells whether the leaders are settled. */
final class Ranker {
    private static final int LEADERS = 2;
    /** A leader is known well enough when its interval reaches no further than either of these. */
    private static final double SETTLED_POINTS = 1.5;

    private static final double SETTLED_SHARE = 0.2;
    /** The share of the sampled time that may lie in locations with no figure yet. */
    private static final double UNEXPLORED_SHARE = 0.1;

    private static final Comparator<Finding> BEST_FIRST = Comparator.<Finding, Boolean>comparing(
                    finding -> finding.gain() == null)
            .thenComparingDouble(
                    finding -> finding.gain() == null ? 0 : 0 - finding.gain().value())
            .thenComparingDouble(finding -> -finding.sampleShare())
            .thenComparing(finding -> finding.location().name())
            .thenComparing(finding -> finding.location().caller());

    private Ranker() {}

    static List<Finding> rank(List<Finding> judged, Predicate<Location> enclosesOthers) {
        Map<Location, Finding> whole = new LinkedHashMap<>();
        Map<Location, List<Finding>> callSites = new HashMap<>();
        for (Finding finding : judged) {
            if (!finding.location().isCallSite()) whole.put(finding.location(), finding);
        }
        for (Finding finding : judged) {
            if (!finding.location().isCallSite()) continue;
            Location parent = finding.location().fromAnyCaller();
            if (whole.containsKey(parent)) {
                callSites.computeIfAbsent(parent, key -> new ArrayList<>()).add(finding);
            } else {
                whole.put(finding.location(), finding);
            }
        }
        List<Finding> ordered = new ArrayList<>();
        int ranked = 0;
        for (Finding finding : whole.values().stream().sorted(BEST_FIRST).toList()) {
            Location location = finding.location();
            boolean ranks = finding.shape() != Shape.NOT_ENOUGH_DATA
                    && !location.isCallSite()
                    && !enclosesOthers.test(location);
            List<Finding> sites = callSites.getOrDefault(location, List.of()).stream()
                    .sorted(BEST_FIRST)
                    .toList();
            ordered.add(finding.placed(ranks ? ++ranked : 0, sites));
        }
        return List.copyOf(ordered);
    }

    /** The leaders are known well, and nothing else, tried or not, is likely to pass them by enough to matter. */
    static boolean isSettled(List<Finding> findings, SampledTime sampled) {
        if (findings.stream().noneMatch(finding -> finding.rank() > 0)) return false;
        double bar = 2 * Judge.WORTHWHILE;
        int leaders = 0;
        double weakest = 0;
        Map<Location, Double> unexplored = new HashMap<>();
        double inScope = 0;
        for (Location location : sampled.functionOf.keySet()) {
            unexplored.put(location, sampled.shareOf(location));
            inScope += sampled.shareOf(location);
        }
        for (Finding finding : findings) {
            Estimate gain = finding.gain();
            if (gain == null || sampled.encloses(finding.location())) continue;
            unexplored.remove(finding.location());
            boolean pays = finding.pays();
            double slack = Math.max(SETTLED_POINTS, SETTLED_SHARE * gain.value());
            if (pays && leaders < LEADERS) {
                if (gain.high() - gain.low() > 2 * slack) return false;
                weakest = finding.sampleShare();
                bar = ++leaders == LEADERS ? gain.value() + slack : Math.max(bar, gain.value() / 4);
            } else if (gain.high() > bar && (pays || finding.shape() == Shape.NOT_ENOUGH_DATA)) {
                return false;
            }
        }
        double threshold = Math.max(0.02, Math.min(UNEXPLORED_SHARE, weakest / 2)) * inScope;
        return unexplored.values().stream().noneMatch(share -> share > threshold);
    }
}
