package causal.analysis.verdicts;

import causal.analysis.estimation.Curve;
import causal.analysis.estimation.Estimate;
import causal.analysis.estimation.Estimator;
import causal.analysis.estimation.Headroom;
import causal.analysis.estimation.Lockstep;
import causal.analysis.estimation.Metric;
import causal.analysis.estimation.Prediction;
import causal.analysis.estimation.Roles;
import causal.analysis.estimation.SampledTime;
import causal.core.Location;
import causal.core.Profile;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** All that a profile says of one metric. A row's figure comes from its own experiments, from derivation, or from both. */
public final class Gains {
    private static final int REPORTED = Prediction.REPORTED_SPEEDUP;
    /** Threads that run for less of their sampled time are idle. */
    private static final double IDLE_SHARE = 0.01;

    private static final double NEARLY_ALL = 0.9;
    static final String OUT_OF_STEP =
            "The threads do not wait for each other often enough to tell which of them holds the run back, so most gains are only bounded. Mark a progress point, or pass --end-to-end.";

    final Estimator estimator;
    final Roles roles;
    /** Of the stretches that the metric covers. */
    final List<Slice> slices;

    final Derivation derivation;
    private final Profile profile;
    private final SampledTime sampled;
    private final List<Slice> allSlices;
    private final Judge judge;
    private final Map<Location, Finding> measured = new LinkedHashMap<>();
    private final Map<Location.Kind, Ranking> rankings = new EnumMap<>(Location.Kind.class);
    private final Set<String> idleRoles = new HashSet<>();
    private final boolean isOutOfStep;
    private final Optional<Balance> balance;
    private double sampledNanos;
    private double activeNanos;

    public Gains(Profile profile, Metric metric) {
        this(profile, new Estimator(profile, metric), SampledTime.ofAll(profile.runs()));
    }

    /** {@code sampled} covers the whole runs. */
    public Gains(Profile profile, Estimator estimator, SampledTime sampled) {
        this.profile = profile;
        this.estimator = estimator;
        this.sampled = sampled;
        roles = new Roles(sampled);
        slices = Slice.all(estimator.sampled, roles);
        allSlices = Slice.all(sampled, roles);
        judge = new Judge(estimator, sampled, new Headroom(estimator, roles));
        isOutOfStep = Lockstep.isBroken(estimator);
        double running = Slice.nanosOf(
                slices.stream().filter(slice -> slice.stack.isRunning()).toList());
        for (Finding finding : judge.findings()) {
            // All the work together is in step with itself.
            if (!isOutOfStep || estimator.sampled.in(finding.location()).nanos() > NEARLY_ALL * running)
                measured.put(finding.location(), finding);
        }
        derivation = new Derivation(estimator, List.copyOf(measured.values()), slices);
        findIdleRoles();
        balance = estimator.evidence.gauge.isThroughput()
                ? Balance.of(estimator.sampled.ranks(), estimator::shareOf)
                : Optional.empty();
    }

    private void findIdleRoles() {
        Map<String, Double> surplus = new HashMap<>();
        sampled.byStack()
                .forEach((stack, spent) -> surplus.merge(
                        roles.of(stack), spent.nanos() * ((stack.isRunning() ? 1 : 0) - IDLE_SHARE), Double::sum));
        if (surplus.values().stream().anyMatch(nanos -> nanos > IDLE_SHARE * sampled.wallNanos()))
            surplus.forEach((role, nanos) -> {
                if (nanos < 0) idleRoles.add(role);
            });
        sampled.byStack().forEach((stack, spent) -> {
            sampledNanos += spent.nanos();
            boolean isIdle = idleRoles.contains(roles.of(stack)) || (stack.location() == null && !stack.isRunning());
            if (!isIdle) activeNanos += spent.nanos();
        });
    }

    public Ranking ranking(Location.Kind view) {
        return rankings.computeIfAbsent(view, view == Location.Kind.RANK ? ranks -> rankByBalance() : this::rank);
    }

    /** Empty unless this is the rate or the run time of an MPI job. */
    public Optional<Balance> balance() {
        return balance;
    }

    private Ranking rankByBalance() {
        List<Finding> ranks = balance().map(Balance::findings).orElse(List.of());
        return new Ranking(
                estimator.evidence.gauge.metric(),
                estimator.baselineNanos(),
                true,
                Ranker.rank(ranks, location -> false),
                List.of());
    }

    /** The measured parts of a context that are not worth what the rest of it is. */
    public Set<Location> disagreeing() {
        return Collections.unmodifiableSet(derivation.disagreeing);
    }

    /** The most that a line may gain, going by the wide targets alone; infinite if they do not tell. */
    public double mostDerivedFor(Location line) {
        Sum sum = derivation.of(
                slices.stream().filter(slice -> slice.line.equals(line)).toList(), slice -> 1, line);
        return sum.sources().isEmpty()
                ? Double.POSITIVE_INFINITY
                : sum.at(REPORTED).high();
    }

    Map<Location, List<Slice>> rows(Location.Kind view) {
        return Rows.of(slices, view, profile.locations());
    }

    boolean isInScope(String function) {
        return profile.locations().containsKey(Location.function(function));
    }

    private Ranking rank(Location.Kind view) {
        boolean byLine = view == Location.Kind.LINE;
        Map<Location, Finding> findings = new LinkedHashMap<>(measured);
        findings.keySet().removeIf(location -> byLine ? location.isWide() : location.kind() != view);
        Map<Location, List<Slice>> covered = rows(view);
        Map<Location, List<Slice>> sampledRows = Rows.of(allSlices, view, profile.locations());
        if (view == Location.Kind.SUBTREE) dropFrameworks(sampledRows);
        sampledRows.forEach((location, all) -> {
            Finding best = best(findings.get(location), location, covered.getOrDefault(location, List.of()), all);
            if (best != null) findings.put(location, best.sampled(shareOf(all), Makeup.of(all)));
        });
        findings.replaceAll((location, own) -> {
            if (!location.isCallSite()) return own;
            List<Slice> site = covered.getOrDefault(location.fromAnyCaller(), List.of()).stream()
                    .filter(slice -> slice.stack.caller().equals(location.caller()))
                    .toList();
            return site.isEmpty()
                    ? own
                    : Objects.requireNonNullElse(best(own, location, site, site), own)
                            .sampled(shareOf(site), Makeup.of(site));
        });
        List<Finding> ordered =
                Ranker.rank(List.copyOf(findings.values()), location -> byLine && sampled.encloses(location));
        List<String> warnings = new ArrayList<>(Analysis.warnings(profile, estimator.evidence, ordered));
        if (isOutOfStep) warnings.add(OUT_OF_STEP);
        boolean isSettled = byLine
                ? Ranker.isSettled(ordered, sampled)
                : ranking(Location.Kind.LINE).settled();
        return new Ranking(
                estimator.evidence.gauge.metric(),
                estimator.baselineNanos(),
                isSettled,
                ordered,
                List.copyOf(warnings));
    }

    /** A caller outside the scope also has time that counts for no line, so a figure for it would be far too low. */
    private void dropFrameworks(Map<Location, List<Slice>> subtrees) {
        Map<String, Double> outside = new HashMap<>();
        sampled.byStack().forEach((stack, spent) -> {
            if (stack.location() != null || !stack.isRunning()) return;
            stack.frames().stream().distinct().forEach(frame -> outside.merge(frame, spent.nanos(), Double::sum));
        });
        subtrees.entrySet()
                .removeIf(row -> !isInScope(row.getKey().name())
                        && outside.getOrDefault(row.getKey().name(), 0.0)
                                > (1 - NEARLY_ALL) * Slice.nanosOf(row.getValue()));
    }

    /** An idle thread's waits would dilute every other share. */
    private double shareOf(List<Slice> row) {
        double active = Slice.nanosOf(row.stream()
                .filter(slice -> !idleRoles.contains(slice.lane.role()))
                .toList());
        return active > 0 ? active / activeNanos : Slice.nanosOf(row) / sampledNanos;
    }

    private @Nullable Finding best(@Nullable Finding own, Location location, List<Slice> covered, List<Slice> all) {
        Estimate direct = own == null ? null : own.gain();
        Sum sum = derivation.of(covered, slice -> 1, location);
        // Code that ran only before the first visit or after the last is no part of the metric.
        boolean isOutside = covered.isEmpty()
                && !slices.isEmpty()
                && !all.get(0).lane.role().isEmpty();
        if (!sum.hasFigure() && !isOutside) return own;
        Finding derived = judge(location, sum, own, all);
        Estimate gain = derived.gain();
        if (own == null || direct == null || gain == null) return derived;
        if (own.shape() == Finding.Shape.MAKES_WORSE
                || estimator.evidence.gauge.isTail()
                || sum.sources().stream()
                        .noneMatch(source -> source.finding.location().isWide())) return own;
        return Blend.of(own, direct, derived, gain);
    }

    private Finding judge(Location location, Sum sum, @Nullable Finding own, List<Slice> all) {
        List<Estimate> band = Curve.band(sum::at);
        Estimate gain = sum.at(REPORTED);
        Optional<Finding> main = sum.main().map(source -> source.finding);
        Finding.Shape shape = Finding.Shape.NOT_ENOUGH_DATA;
        if (gain.low() > 0 && sum.restsOnPayers(REPORTED)) {
            shape = sum.restsOnAKnee() ? Finding.Shape.PAYS_UNTIL : Finding.Shape.KEEPS_PAYING;
        } else if (main.filter(source -> source.shape() == Finding.Shape.LOAD_LIMITED)
                .isPresent()) {
            shape = Finding.Shape.LOAD_LIMITED;
        } else {
            if (gain.high() < judge.nothing) shape = Finding.Shape.WORTH_NOTHING;
            band = band.stream()
                    .map(each -> new Estimate(each.value(), Math.min(0, each.low()), each.high()))
                    .toList();
        }
        var portion = new Portion();
        all.forEach(slice -> portion.add(slice, 1));
        return new Finding(
                location,
                0,
                band.get(REPORTED / Curve.FIT_STEP_PERCENT),
                shape,
                shape == Finding.Shape.NOT_ENOUGH_DATA
                        ? main.map(Finding::secondsNeeded).orElse(0.0)
                        : 0,
                new Curve(own == null ? List.of() : own.curve().points(), band),
                own == null ? 0 : own.experiments(),
                0,
                Lane.commonest(portion.lanes).activity(),
                main.map(Finding::caveats).orElse(List.of()),
                List.of(),
                true,
                Makeup.UNKNOWN);
    }
}
