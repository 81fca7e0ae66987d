package causal.analysis.views;

import causal.analysis.views.Hotspots.Share;
import causal.core.Location;
import java.util.ArrayList;
import java.util.List;

/**
 * How much of the sampled time has been experimented on. A line counts as tried when its whole function was.
 *
 * @param untried the hottest first
 */
public record Coverage(
        int locationsSampled,
        double triedShare,
        double untriedShare,
        double outOfScopeShare,
        List<Share<Location>> untried) {

    public static Coverage of(Report report) {
        List<Share<Location>> hottest = report.sampled().hottest();
        List<Share<Location>> untried = new ArrayList<>();
        double triedShare = 0;
        for (Share<Location> hot : hottest) {
            Location function = report.sampled().functionAround(hot.of());
            if (report.tried(hot.of()) || (function != null && report.tried(function))) triedShare += hot.share();
            else untried.add(hot);
        }
        double untriedShare = untried.stream().mapToDouble(Share::share).sum();
        double outOfScope = report.sampled().isEmpty() ? 0 : Math.max(0, 1 - triedShare - untriedShare);
        return new Coverage(hottest.size(), triedShare, untriedShare, outOfScope, untried);
    }
}
