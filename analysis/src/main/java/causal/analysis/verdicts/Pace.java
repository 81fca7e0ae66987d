package causal.analysis.verdicts;

import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * What holds the program back.
 *
 * @param lock where it is taken, if the code under a lock is the limit; else empty
 * @param slack by role, the share of the time that its threads spend waiting for others
 */
public record Pace(String role, String lock, Map<String, Double> slack) {
    /** That of the measured target with the largest gain; empty if none pays, or the profile does not name threads. */
    public static Optional<Pace> of(Gains gains) {
        Map<String, Double> slack = new HashMap<>();
        gains.estimator.sampled.byStack().forEach((stack, spent) -> {
            String role = gains.roles.of(stack);
            slack.put(
                    role,
                    slack.getOrDefault(role, 1.0)
                            - gains.estimator.shareOf(spent.nanos()) / gains.roles.threadsIn(role));
        });
        if (!gains.estimator.evidence.gauge.isThroughput()) slack.clear();
        return gains.derivation.sources.values().stream()
                .filter(source -> source.finding.pays() && source.isContext())
                .max(Comparator.comparingDouble(Source::slope))
                .map(source -> Lane.commonest(source.whole.lanes))
                .filter(lane -> !lane.role().isEmpty())
                .map(lane -> new Pace(lane.role(), lane.lock(), slack));
    }
}
