package causal.analysis.verdicts;

import causal.analysis.estimation.Curve;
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

/** Puts findings in order, with call sites under their location, and tells whether the leaders are settled. */
final class Ranker {
    private static final int LEADERS = 2;
    /** A leader is known well enough when its interval reaches no further than either of these. */
    private static final double SETTLED_POINTS = 1.5;

    private static final double SETTLED_SHARE = 0.2;
    /** The share of the sampled time that may lie in locations with no figure yet. */
    private static final double UNEXPLORED_SHARE = 0.1;

    private static final Comparator<Finding> BEST_FIRST = Comparator.<Finding, Boolean>comparing(
                    finding -> finding.shape() == Shape.NOT_ENOUGH_DATA)
            .thenComparing(finding -> finding.gain() == null)
            .thenComparingDouble(
                    finding -> finding.gain() == null ? 0 : 0 - finding.gain().value())
            .thenComparingDouble(finding -> -finding.sampleShare())
            .thenComparing(finding -> finding.location().name())
            .thenComparing(finding -> finding.location().caller());

    private Ranker() {}

    static List<Finding> rank(List<Finding> judged, SampledTime sampled) {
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
        sampled.functionOf.forEach((line, function) -> ruleOut(line, function, whole, sampled));
        List<Finding> ranked = new ArrayList<>();
        List<Finding> rest = new ArrayList<>();
        for (Finding finding : whole.values().stream().sorted(BEST_FIRST).toList()) {
            Location location = finding.location();
            boolean ranks =
                    finding.shape() != Shape.NOT_ENOUGH_DATA && !location.isCallSite() && !sampled.encloses(location);
            List<Finding> sites = callSites.getOrDefault(location, List.of()).stream()
                    .sorted(BEST_FIRST)
                    .toList();
            (ranks ? ranked : rest).add(placed(finding, ranks ? ranked.size() + 1 : 0, sites));
        }
        ranked.addAll(rest);
        return List.copyOf(ranked);
    }

    /** A line can gain no more than its whole function. */
    private static void ruleOut(Location line, Location function, Map<Location, Finding> whole, SampledTime sampled) {
        Finding around = whole.get(function);
        Finding own = whole.get(line);
        if (line.equals(function) || around == null || around.shape() != Shape.WORTH_NOTHING) return;
        Estimate bound = around.gain();
        if (bound == null || (own != null && own.shape() != Shape.NOT_ENOUGH_DATA)) return;
        whole.put(
                line,
                new Finding(
                        line,
                        0,
                        new Estimate(0, bound.low(), bound.high()),
                        Shape.WORTH_NOTHING,
                        0,
                        0,
                        new Curve(own == null ? List.of() : own.curve().points(), List.of()),
                        own == null ? 0 : own.experiments(),
                        sampled.shareOf(line),
                        sampled.in(line).activity(),
                        List.of("Ruled out with its function, " + function.name() + ", which is worth nothing."),
                        List.of()));
    }

    private static Finding placed(Finding finding, int rank, List<Finding> callSites) {
        return new Finding(
                finding.location(),
                rank,
                finding.gain(),
                finding.shape(),
                finding.kneePercent(),
                finding.secondsNeeded(),
                finding.curve(),
                finding.experiments(),
                finding.sampleShare(),
                finding.activity(),
                finding.caveats(),
                callSites);
    }

    /** The leaders are known well, and nothing else, tried or not, is likely to pass them by enough to matter. */
    static boolean isSettled(List<Finding> findings, SampledTime sampled) {
        if (findings.isEmpty() || findings.get(0).rank() == 0) return false;
        double bar = 2 * Judge.WORTHWHILE;
        int leaders = 0;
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
            boolean pays = finding.shape() == Shape.KEEPS_PAYING || finding.shape() == Shape.PAYS_UNTIL;
            double slack = Math.max(SETTLED_POINTS, SETTLED_SHARE * gain.value());
            if (pays && leaders < LEADERS) {
                if (gain.high() - gain.low() > 2 * slack) return false;
                bar = ++leaders == LEADERS ? gain.value() + slack : Math.max(bar, gain.value() / 4);
            } else if (gain.high() > bar && (pays || finding.shape() == Shape.NOT_ENOUGH_DATA)) {
                return false;
            }
        }
        double weakest = leaders == 0 ? 0 : findings.get(leaders - 1).sampleShare();
        double threshold = Math.max(0.02, Math.min(UNEXPLORED_SHARE, weakest / 2)) * inScope;
        return unexplored.values().stream().noneMatch(share -> share > threshold);
    }
}
