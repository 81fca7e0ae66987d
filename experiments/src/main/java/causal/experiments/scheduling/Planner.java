package causal.experiments.scheduling;

import causal.analysis.estimation.LoadCheck;
import causal.core.Experiment.Stage;
import causal.core.Instrument;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Lays out the trials of one pair: a baseline with an experiment on either side, or a deal of the user's speedups. Where the pauses mislead, it is an experiment between a baseline and its own self-test, and a slowdown. */
final class Planner {
    /** These go to any location that has just been sampled, so that a cold one has a chance too. */
    private static final double RANDOM_SHARE = 0.06;
    /** The wide targets' share of the experiments. The rest go to single locations. */
    private static final double WIDE_SHARE = 0.5;

    /** While no single location is known to gain much, trying them one by one tells little. */
    private static final double WIDE_SHARE_WHEN_FLAT = 0.85;
    /** A speedup that may gain more can fill a queue, which the next window's lead-in has to work off. */
    private static final double BACKLOG_GAIN = 26;
    /** More would push host code out from behind its kernel, and less would drown in the noise. */
    private static final int SLOWDOWN_BESIDE_A_DEVICE = 25;
    /** The longest deal; a longer group is dealt over several pairs. */
    private static final int HAND = 6;

    private record Slot(Candidate candidate, Instrument instrument, Stage stage) {
        boolean mayLeaveBacklog() {
            return candidate.location.isWide()
                    && instrument.isSpeedup()
                    && (candidate.tries <= 2 || candidate.paysBy(2))
                    && candidate.ceiling * instrument.speedupPercent() / 50 > BACKLOG_GAIN;
        }
    }

    private final List<Integer> group;
    private final boolean baselinesOnly;
    private final boolean selfTests;
    private final RandomGenerator random;
    private final Controls controls;
    private final List<Integer> deck = new ArrayList<>();
    private long pair;
    private double wideTurns;
    private boolean leavesBacklog;

    Planner(List<Integer> group, int hosts, RandomGenerator random) {
        this.group = List.copyOf(group);
        this.random = random;
        selfTests = group.isEmpty() && hosts == 1;
        controls = new Controls(random);
        boolean anySpeedup = false;
        for (int speedup : group) anySpeedup |= speedup > 0;
        baselinesOnly = !group.isEmpty() && !anySpeedup;
    }

    boolean makesOnlyBaselines() {
        return baselinesOnly;
    }

    boolean choosesSpeedups() {
        return group.isEmpty();
    }

    List<Trial> plan(
            Allocation allocation,
            List<Candidate> wide,
            List<Candidate> justSeen,
            Controls.Doubts doubts,
            Timing timing) {
        Slot control = control(doubts, timing);
        if (group.isEmpty()) return pair(avoid -> choose(allocation, wide, justSeen, avoid), control, doubts, timing);
        boolean atRandom = !justSeen.isEmpty() && (baselinesOnly || random.nextDouble() < RANDOM_SHARE);
        Candidate candidate = atRandom ? anyOf(justSeen) : allocation.pick(null);
        Stage stage = atRandom ? Stage.RANDOM : allocation.stage(candidate);
        List<Slot> slots = new ArrayList<>();
        do {
            slots.add(slot(candidate, deal(), stage));
        } while (!deck.isEmpty() && slots.size() < HAND);
        if (control != null) slots.add(random.nextInt(slots.size() + 1), control);
        return trials(slots, timing);
    }

    List<Trial> planForTail(
            Function<@Nullable Candidate, Candidate> picker,
            Allocation allocation,
            Controls.Doubts doubts,
            Timing timing) {
        return pair(
                avoid -> {
                    Candidate picked = picker.apply(avoid);
                    Stage stage = picked.location.isWide() ? Stage.REFINE : allocation.stage(picked);
                    return slot(picked, TailSearch.SPEEDUP_PERCENT, stage);
                },
                null,
                doubts,
                timing);
    }

    private @Nullable Slot control(Controls.Doubts doubts, Timing timing) {
        // A pair of the user's speedups is longer, so there are fewer chances.
        return baselinesOnly
                ? null
                : controls.slowdown(doubts, timing, group.isEmpty() ? 1 : 2)
                        .or(() -> selfTests && !doubts.needsSelfTests() ? controls.selfTest(doubts) : Optional.empty())
                        .map(each -> new Slot(each.target(), each.instrument(), Stage.REFINE))
                        .orElse(null);
    }

    /** The chooser is told which candidate to avoid, if any. */
    private List<Trial> pair(
            Function<@Nullable Candidate, Slot> chooser,
            @Nullable Slot control,
            Controls.Doubts doubts,
            Timing timing) {
        List<Slot> slots = new ArrayList<>();
        if (selfTests && doubts.waitsForDevice() && doubts.limit() != LoadCheck.Limit.LOAD) {
            Slot sped = chooser.apply(null);
            slots.add(sped);
            slots.add(slot(sped.candidate, 0, sped.stage));
            slots.add(new Slot(sped.candidate, Instrument.changing(-SLOWDOWN_BESIDE_A_DEVICE), sped.stage));
            if (random.nextBoolean()) Collections.reverse(slots);
        } else if (selfTests && doubts.needsSelfTests()) {
            Slot sped = chooser.apply(null);
            slots.add(new Slot(sped.candidate, Instrument.selfTest(sped.instrument.speedupPercent()), sped.stage));
            slots.add(sped);
            slots.add(slot(sped.candidate, 0, sped.stage));
            if (doubts.mayBeSlowedFreely())
                slots.add(new Slot(sped.candidate, Instrument.changing(-sped.instrument.speedupPercent()), sped.stage));
            else if (control != null) slots.add(control);
            if (random.nextBoolean()) Collections.reverse(slots);
        } else {
            Slot first = chooser.apply(null);
            slots.add(first);
            slots.add(control != null ? control : chooser.apply(first.candidate));
            shuffle(slots);
            // Before the baseline, it would spoil both comparisons.
            if (slots.get(0).mayLeaveBacklog()) Collections.reverse(slots);
            Slot needier = slots.get(slots.get(0).candidate.baselines <= slots.get(1).candidate.baselines ? 0 : 1);
            slots.add(1, slot(needier.candidate, 0, needier.stage));
        }
        return trials(slots, timing);
    }

    /**
     * The leader at the reported speedup, twice, for comparing with shorter windows. The second follows the first, so
     * one long lead-in serves both. The baseline goes before them, since afterwards it would work off their backlog.
     */
    List<Trial> probe(Candidate leader, Timing timing) {
        pair++;
        List<Trial> trials = new ArrayList<>();
        int[] speedups = {0, 50, 50};
        long[] leadIns = {timing.lengthNanos(), timing.leadInNanos(), timing.lengthNanos() / 10};
        for (int i = 0; i < speedups.length; i++) {
            Slot slot = slot(leader, speedups[i], Stage.REFINE);
            trials.add(timing.withLeadIn(leadIns[i]).trial(leader, slot.instrument, slot.stage, pair));
        }
        return trials;
    }

    /** Shuffling the whole group is a uniform draw that also keeps the counts level. */
    int deal() {
        if (deck.isEmpty()) {
            deck.addAll(group);
            shuffle(deck);
        }
        return deck.remove(deck.size() - 1);
    }

    private Slot choose(
            Allocation allocation, List<Candidate> wide, List<Candidate> justSeen, @Nullable Candidate avoid) {
        wideTurns += wide.isEmpty()
                ? 0
                : allocation.hasLargeCandidate(wide.get(0).standing.error()) ? WIDE_SHARE : WIDE_SHARE_WHEN_FLAT;
        if (wideTurns >= 1 && !wide.isEmpty()) {
            wideTurns--;
            Candidate target = Survey.pick(wide, avoid);
            return slot(target, Survey.speedup(target), Stage.REFINE);
        }
        boolean atRandom = !justSeen.isEmpty() && random.nextDouble() < RANDOM_SHARE;
        Candidate candidate = atRandom ? anyOf(justSeen) : allocation.pick(avoid);
        Stage stage = atRandom ? Stage.RANDOM : allocation.stage(candidate);
        return slot(candidate, atRandom ? 50 : Allocation.speedup(candidate, stage), stage);
    }

    private Candidate anyOf(List<Candidate> candidates) {
        return candidates.get(random.nextInt(candidates.size()));
    }

    private static Slot slot(Candidate candidate, int speedupPercent, Stage stage) {
        var slot = new Slot(candidate, Instrument.changing(speedupPercent), stage);
        candidate.count(slot.instrument, stage);
        return slot;
    }

    private List<Trial> trials(List<Slot> slots, Timing timing) {
        pair++;
        List<Trial> trials = new ArrayList<>();
        for (Slot slot : slots) {
            Timing own =
                    leavesBacklog ? timing.withLeadIn(timing.leadInNanos() + timing.lengthNanos() * 3 / 2) : timing;
            trials.add(own.trial(slot.candidate, slot.instrument, slot.stage, pair));
            leavesBacklog = slot.mayLeaveBacklog();
        }
        return trials;
    }

    /** {@code Collections.shuffle} takes a {@code RandomGenerator} only from Java 21. */
    private <T> void shuffle(List<T> list) {
        for (int i = list.size() - 1; i > 0; i--) Collections.swap(list, i, random.nextInt(i + 1));
    }
}
