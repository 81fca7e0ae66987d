package causal.analysis.views;

import causal.analysis.estimation.Estimate;
import causal.analysis.verdicts.Finding;
import causal.analysis.verdicts.Ranking;
import causal.core.Location;
import causal.core.Stack;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Chooses the findings for a format that has no room for all. */
public final class Highlights {
    public static final int ALL = Integer.MAX_VALUE;

    private static final int SURPRISES_OF_A_KIND = 5;
    private static final double COLD_SHARE = 0.01;

    private Highlights() {}

    /** The first few, and those further down that a reader must not miss, in the ranking's order. */
    public static List<Finding> of(Ranking ranking, int top) {
        List<Finding> all = ranking.findings();
        Set<Location> chosen = new HashSet<>();
        Stream.of(
                        first(ranking, top).stream(),
                        all.stream().filter(finding -> finding.activity() == Stack.Activity.DEVICE),
                        all.stream()
                                .filter(finding -> finding.shape() == Finding.Shape.MAKES_WORSE)
                                .sorted(Comparator.comparingDouble(Highlights::mostItMayGain))
                                .limit(SURPRISES_OF_A_KIND),
                        hottestFirst(all)
                                .filter(finding -> finding.sampleShare() >= Wording.HOT_SHARE)
                                .limit(SURPRISES_OF_A_KIND))
                .forEach(findings -> findings.forEach(finding -> chosen.add(finding.location())));
        return all.stream()
                .filter(finding -> chosen.contains(finding.location()))
                .toList();
    }

    /** The first few. A cold line with no figure shows only if nothing else would. */
    public static List<Finding> first(Ranking ranking, int top) {
        List<Finding> all = ranking.findings();
        List<Finding> telling = all.stream()
                .filter(finding -> finding.gain() != null || finding.sampleShare() >= COLD_SHARE)
                .toList();
        return (telling.isEmpty() || top == ALL ? all : telling)
                .stream().limit(top).toList();
    }

    /** So many, in their order: half of them the first, and the others the hottest of the rest. */
    public static List<Finding> bestAndHottest(List<Finding> all, int most) {
        if (all.size() <= most) return all;
        Set<Location> chosen = new HashSet<>();
        Stream.concat(all.stream().limit(most / 2), hottestFirst(all.subList(most / 2, all.size())))
                .limit(most)
                .forEach(finding -> chosen.add(finding.location()));
        return all.stream()
                .filter(finding -> chosen.contains(finding.location()))
                .toList();
    }

    /** A sentence on the findings that were not chosen, or empty. */
    public static String rest(Ranking ranking, List<Finding> shown) {
        int hidden = ranking.findings().size() - shown.size();
        if (hidden == 0) return "";
        long thin = countThin(ranking.findings()) - countThin(shown);
        return "Not shown: " + Units.count(hidden, "more location")
                + (thin == 0 ? "" : ", " + (thin == hidden ? "all" : String.valueOf(thin)) + " with not enough data")
                + ". --top 0 lists all.";
    }

    private static Stream<Finding> hottestFirst(List<Finding> findings) {
        return findings.stream().sorted(Comparator.comparingDouble(finding -> -finding.sampleShare()));
    }

    private static long countThin(List<Finding> findings) {
        return findings.stream().filter(Highlights::isThin).count();
    }

    private static boolean isThin(Finding finding) {
        return finding.shape() == Finding.Shape.NOT_ENOUGH_DATA;
    }

    private static double mostItMayGain(Finding finding) {
        Estimate gain = finding.gain();
        return gain == null ? 0 : gain.high();
    }
}
