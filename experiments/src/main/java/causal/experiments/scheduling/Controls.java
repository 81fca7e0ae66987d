package causal.experiments.scheduling;

import causal.analysis.estimation.Fidelity;
import causal.analysis.estimation.LoadCheck;
import causal.core.Instrument;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.random.RandomGenerator;

/**
 * Decides when to check the virtual speedups against a real slowdown. A slowdown alone shows whether the code or the load
 * limits the rate. With an equal speedup it is a self-test, and shows whether the pauses work in this program.
 */
final class Controls {
    private static final double WHILE_UNKNOWN = 0.6;
    private static final double ONCE_KNOWN = 0.04;
    /** That verdict wipes out every gain, and a few noisy controls can reach it, so they go on. */
    private static final double WHILE_LOAD_IS_BLAMED = 0.4;

    private static final int SLOWDOWNS_BEFORE_HARD = 10;
    private static final int SLOWDOWNS_BEFORE_EASING = 24;
    /** What a slowdown should cost, in percent. A program with this much to spare is still seen to keep up. */
    private static final double GENTLE_COST = 6;
    /** The cost once gentle ones have drowned in the noise. */
    private static final double FIRM_COST = 15;
    /** And once those have too. A paced program's rate is steady, so it would have shown by then. */
    private static final double HARD_COST = 30;
    /** The gentle ones may take this long together. */
    private static final double GENTLE_NANOS = 3.5e8;

    /** A self-test could swamp a paced program, so the first of them waits for this many slowdowns, or their verdict. */
    private static final int SLOWDOWNS_BEFORE_SELF_TESTS = 8;

    private static final int FIRST_SELF_TESTS = 6;
    private static final int SELF_TESTS_BEFORE_EASING = 20;
    private static final double SELF_TESTS_ONCE_PASSED = 0.12;
    private static final int SELF_TEST_PERCENT = 50;
    private static final int TRIES_BEFORE_SELF_TEST = 4;

    /** A target, and how to change it. */
    record Control(Candidate target, Instrument instrument) {}

    /**
     * What is known so far.
     *
     * @param limit for a latency, whose gain is real under any load, it is the code
     * @param isThrottled by a quota, of which every pause uses up some
     * @param targets those that may be checked
     */
    record Doubts(
            LoadCheck.Limit limit,
            boolean isOfThroughput,
            Fidelity fidelity,
            boolean isThrottled,
            boolean waitsForDevice,
            List<Candidate> targets) {
        boolean needsSelfTests() {
            return (fidelity.misleads() || isThrottled) && limit != LoadCheck.Limit.LOAD;
        }

        boolean mayBeSlowedFreely() {
            return isOfThroughput
                    && (limit == LoadCheck.Limit.CODE || (isThrottled && limit == LoadCheck.Limit.UNKNOWN));
        }

        Optional<Candidate> bestPayer() {
            return targets.stream().filter(each -> each.paysBy(2.5)).max(Comparator.comparingDouble(Candidate::gain));
        }
    }

    private final RandomGenerator random;
    private int slowdowns;
    private int selfTests;

    Controls(RandomGenerator random) {
        this.random = random;
    }

    /** {@code eagerness} multiplies the chance. */
    Optional<Control> slowdown(Doubts doubts, Timing timing, double eagerness) {
        Candidate payer = doubts.bestPayer().orElse(null);
        if (payer == null || !doubts.isOfThroughput) return Optional.empty();
        boolean known = doubts.limit != LoadCheck.Limit.UNKNOWN;
        double chance =
                switch (doubts.limit) {
                    case CODE -> ONCE_KNOWN;
                    case LOAD -> WHILE_LOAD_IS_BLAMED;
                    case UNKNOWN -> WHILE_UNKNOWN / (slowdowns > SLOWDOWNS_BEFORE_EASING ? 2 : 1);
                };
        if (random.nextDouble() >= eagerness * chance) return Optional.empty();
        double spent = (slowdowns + 1) * timing.costNanos();
        double cost =
                known || spent < GENTLE_NANOS ? GENTLE_COST : slowdowns < SLOWDOWNS_BEFORE_HARD ? FIRM_COST : HARD_COST;
        slowdowns++;
        long percent = 5 * Math.round(cost * 50 / payer.gain() / 5);
        return Optional.of(new Control(payer, Instrument.changing((int) -Math.max(5, Math.min(100, percent)))));
    }

    Optional<Control> selfTest(Doubts doubts) {
        Optional<Candidate> payer = doubts.bestPayer();
        boolean mayBePaced = doubts.limit == LoadCheck.Limit.UNKNOWN && slowdowns < SLOWDOWNS_BEFORE_SELF_TESTS;
        if (doubts.limit == LoadCheck.Limit.LOAD || (payer.isPresent() && mayBePaced)) return Optional.empty();
        double chance = selfTests < FIRST_SELF_TESTS || doubts.fidelity.isSuspect()
                ? WHILE_UNKNOWN / (selfTests > SELF_TESTS_BEFORE_EASING ? 2 : 1)
                : SELF_TESTS_ONCE_PASSED;
        // Failing pauses can hide a gain altogether, so the largest target is tested where none pays.
        Optional<Candidate> target = payer.filter(each -> selfTests < FIRST_SELF_TESTS || random.nextBoolean())
                .or(() -> doubts.targets.stream()
                        .filter(each -> each.tries >= TRIES_BEFORE_SELF_TEST && each.isRunning())
                        .max(Comparator.comparingDouble(each -> each.ceiling)));
        if (target.isEmpty() || random.nextDouble() >= chance) return Optional.empty();
        selfTests++;
        // A slowdown of the same size shows side effects.
        boolean onlySlows = selfTests % (selfTests > FIRST_SELF_TESTS ? 3 : 2) == 0 && doubts.mayBeSlowedFreely();
        return Optional.of(new Control(
                target.get(),
                onlySlows ? Instrument.changing(-SELF_TEST_PERCENT) : Instrument.selfTest(SELF_TEST_PERCENT)));
    }
}
