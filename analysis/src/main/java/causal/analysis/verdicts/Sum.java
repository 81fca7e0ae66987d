package causal.analysis.verdicts;

import causal.analysis.estimation.Estimate;
import causal.analysis.estimation.Estimator;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The gain from making several portions faster together, each by the curve of its own source. */
final class Sum {
    /** A context with less of the time is taken never to be the next limit. */
    private static final double RIVAL_SHARE = 0.1;

    private final Estimator estimator;
    private final Collection<Source> all;
    private final Map<Source, Portion> portions = new LinkedHashMap<>();
    /** What no measured target stands for. */
    private final List<Portion> unknown = new ArrayList<>();

    private final Portion total = new Portion();

    Sum(Estimator estimator, Collection<Source> all) {
        this.estimator = estimator;
        this.all = all;
    }

    void add(Optional<Source> source, Portion portion) {
        total.add(portion);
        source.ifPresentOrElse(
                known -> portions.computeIfAbsent(known, first -> new Portion()).add(portion),
                () -> unknown.add(portion));
    }

    Set<Source> sources() {
        return portions.keySet();
    }

    /** Without a source only a bound can be given, and only for a rate in a profile that names its threads. */
    boolean hasFigure() {
        return !portions.isEmpty() ? unknown.isEmpty() || isBounded() : !unknown.isEmpty() && isBounded();
    }

    private boolean isBounded() {
        return estimator.evidence.gauge.isThroughput()
                ? !Lane.commonest(total.lanes).role().isEmpty()
                : unknown.stream().allMatch(portion -> portion.nanos < total.nanos / 10);
    }

    /** The source that stands for most of the time. */
    Optional<Source> main() {
        return portions.entrySet().stream()
                .max(Comparator.comparingDouble(entry -> entry.getValue().nanos))
                .map(Map.Entry::getKey);
    }

    /** Whether targets that surely pay bring most of the gain. */
    boolean restsOnPayers(int percent) {
        return 2
                        * portions.entrySet().stream()
                                .filter(entry -> entry.getKey().finding.pays())
                                .mapToDouble(entry -> entry.getKey()
                                        .derive(entry.getValue(), percent)
                                        .value())
                                .sum()
                > at(percent).value();
    }

    Estimate at(int percent) {
        double value = 0;
        double below = 0;
        double above = 0;
        double common = commonPercent(percent);
        for (var entry : portions.entrySet()) {
            Source source = entry.getKey();
            Estimate gain = source.derive(entry.getValue(), percent);
            value += common == 0 ? gain.value() : jointly(source, entry.getValue(), percent, common);
            below = Math.hypot(below, gain.value() - gain.low());
            above = Math.hypot(above, gain.high() - gain.value());
        }
        for (Portion portion : unknown) {
            double most = percent * Math.min(1, estimator.shareOf(portion.nanos) * portion.mostFactor());
            double guess = portion.isRunning() ? percent * Math.min(1, estimator.shareOf(portion.nanos)) / 2 : 0;
            value += guess;
            below += guess;
            above += most - guess;
        }
        // Contexts that hold each other back gain nothing one at a time, but up to their common part together.
        double high = Math.max(value + above, common);
        double ceiling = estimator.evidence.gauge.isThroughput() ? percent : 100;
        return new Estimate(Math.min(value, ceiling), Math.min(value, ceiling) - below, Math.min(high, ceiling));
    }

    /** By how much every large running context gets faster. That part moves their knees along with it. */
    private double commonPercent(int percent) {
        if (portions.size() < 2) return 0;
        return all.stream()
                .filter(source -> isRival(source, estimator))
                .mapToDouble(source -> percent * total.nanosIn.getOrDefault(source, 0.0) / source.whole.nanos)
                .map(each -> Math.min(each, 99))
                .min()
                .orElse(0);
    }

    static boolean isRival(Source source, Estimator estimator) {
        return source.isContext() && estimator.shareOf(source.whole.nanos) > RIVAL_SHARE && source.whole.isRunning();
    }

    private static double jointly(Source source, Portion portion, int percent, double common) {
        double dose = percent * portion.nanos / source.whole.nanos;
        double shared = Math.min(dose, common);
        double left = 1 - shared / 100;
        return shared * source.slope()
                + left * source.at((dose - shared) / left).value();
    }

    boolean restsOnAKnee() {
        return portions.keySet().stream().anyMatch(source -> source.finding.shape() == Finding.Shape.PAYS_UNTIL);
    }
}
