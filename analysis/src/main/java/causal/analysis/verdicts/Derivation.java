package causal.analysis.verdicts;

import causal.analysis.estimation.Curve;
import causal.analysis.estimation.Estimate;
import causal.analysis.estimation.Estimator;
import causal.analysis.estimation.Prediction;
import causal.core.Location;
import causal.core.Stack;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gives a gain to any set of slices, from the curves of the targets that were measured. Each line has a home: the wide
 * target that stands for it best. The slices of one home are one portion, and the portions' gains add up.
 */
final class Derivation {
    private static final int REPORTED = Prediction.REPORTED_SPEEDUP;
    private static final Location SOLO = Location.of(Location.Kind.CONTEXT, "one thread alone");
    /** Samples miss a little of a thread's time, such as its start. */
    private static final double SOLO_ERROR = 0.02;

    /** The measured parts that are not worth what the target around them is. */
    final Set<Location> disagreeing = new LinkedHashSet<>();

    final Map<Location, Source> sources = new LinkedHashMap<>();
    private final Estimator estimator;

    Derivation(Estimator estimator, List<Finding> measured, List<Slice> slices) {
        this.estimator = estimator;
        for (Finding finding : measured) {
            if (finding.gain() != null && !finding.location().isCallSite())
                sources.put(finding.location(), new Source(finding, estimator));
        }
        List<Source> wide = sources.values().stream()
                .filter(source -> source.finding.location().isWide())
                .toList();
        for (Slice slice : slices) {
            Stream.of(slice.line, slice.stack.function())
                    .distinct()
                    .map(sources::get)
                    .filter(Objects::nonNull)
                    .forEach(slice.sources::add);
            wide.stream()
                    .filter(source -> estimator.sampled.holds(source.finding.location(), slice.stack))
                    .forEach(slice.sources::add);
        }
        if (estimator.evidence.gauge.metric().isRunTime())
            addSolo(slices.stream().filter(slice -> slice.isSolo).toList());
        for (Slice slice : slices) slice.sources.forEach(source -> source.whole.add(slice, 1));
        sources.values().removeIf(source -> source.whole.nanos == 0);
        for (Source part : sources.values()) {
            for (Source around : part.whole.nanosIn.keySet()) {
                if (around.holds(part.whole) && !part.holds(around.whole) && around.check(part))
                    disagreeing.add(part.finding.location());
            }
        }
        checkSplitLines(slices);
        for (Source source : sources.values())
            source.estimateSpread(source.whole.nanosIn.keySet().stream()
                    .filter(around -> around != source && around.holds(source.whole)));
        slices.stream()
                .collect(Collectors.groupingBy(slice -> slice.line))
                .values()
                .forEach(this::findHome);
    }

    /** A line that was taken out of a context for disagreeing is still a reason to doubt the lines that were left. */
    private void checkSplitLines(List<Slice> slices) {
        Map<Source, Slice> heaviest = new LinkedHashMap<>();
        for (Slice slice : slices)
            slice.sources.forEach(
                    source -> heaviest.merge(source, slice, (one, other) -> one.nanos >= other.nanos ? one : other));
        heaviest.forEach((context, typical) -> heaviest.forEach((line, own) -> {
            if (context.isContext()
                    && !line.finding.location().isWide()
                    && !context.holds(line.whole)
                    && own.lane.equals(typical.lane)
                    && own.stack
                            .setting()
                            .wokeAt()
                            .equals(typical.stack.setting().wokeAt())) context.check(line);
        }));
    }

    /** While one thread does everything, all time saved in it is saved in the run, and no experiment is needed. */
    private void addSolo(List<Slice> slices) {
        double share = Math.min(1, estimator.shareOf(Slice.nanosOf(slices)));
        // Time that it lost to other programs shrinks with its work too.
        double most =
                Math.min(1, Math.max(share * (1 + SOLO_ERROR), estimator.shareOf(estimator.sampled.soloWallNanos())));
        List<Estimate> band = Curve.band(
                percent -> new Estimate(percent * share, percent * share * (1 - SOLO_ERROR), percent * most));
        var source = new Source(
                new Finding(
                        SOLO,
                        0,
                        null,
                        Finding.Shape.KEEPS_PAYING,
                        0,
                        new Curve(List.of(), band),
                        0,
                        share,
                        Stack.Activity.RUNNING,
                        List.of(),
                        List.of(),
                        true,
                        Makeup.UNKNOWN),
                estimator);
        sources.put(SOLO, source);
        slices.forEach(slice -> slice.sources.add(source));
    }

    private void findHome(List<Slice> line) {
        var portion = new Portion();
        line.forEach(slice -> portion.add(slice, 1));
        Source own = sources.get(line.get(0).line);
        Source home = best(
                        portion,
                        portion.nanosIn.keySet().stream().filter(source -> source != own && source.holds(portion)))
                .or(() -> Optional.ofNullable(own))
                .or(() -> best(portion, sources.values().stream().filter(source -> resembles(source, portion))))
                .orElse(null);
        line.forEach(slice -> slice.home = home);
    }

    /** For a line that was first sampled after the contexts were drawn up. */
    private static boolean resembles(Source source, Portion line) {
        Lane lane = Lane.commonest(line.lanes);
        return !lane.role().isEmpty()
                && lane.activity() == Stack.Activity.RUNNING
                && source.whole.lanes.getOrDefault(lane, 0.0) > Math.max(line.nanos, source.whole.nanos / 4);
    }

    private static Optional<Source> best(Portion portion, Stream<Source> candidates) {
        return candidates.min(Comparator.comparingDouble(
                source -> source.derive(portion, REPORTED).width()));
    }

    /**
     * The gain from making these slices faster together.
     *
     * @param parts how much of each slice the speedup applies to
     * @param without a target whose own experiments are to be left out
     */
    Sum of(List<Slice> slices, ToDoubleFunction<Slice> parts, @Nullable Location without) {
        Map<Optional<Source>, Portion> byHome = new LinkedHashMap<>();
        for (Slice slice : slices)
            byHome.computeIfAbsent(Optional.ofNullable(slice.home), home -> new Portion())
                    .add(slice, parts.applyAsDouble(slice));
        var sum = new Sum(estimator, sources.values());
        byHome.forEach((home, portion) -> {
            Stream<Source> holders = portion.nanosIn.keySet().stream().filter(source -> source.holds(portion));
            sum.add(
                    best(
                            portion,
                            Stream.concat(home.stream(), holders)
                                    .distinct()
                                    .filter(source -> !source.finding.location().equals(without))),
                    portion);
        });
        return sum;
    }
}
