package causal.analysis.verdicts;

import causal.analysis.estimation.Distribution;
import causal.analysis.estimation.Evidence;
import causal.analysis.estimation.Gauge;
import causal.core.Experiment;
import causal.core.Health;
import causal.core.Run;
import java.util.ArrayList;
import java.util.List;

/** Says where the model or the machine could not be trusted during one location's experiments. */
final class Caveats {
    static final String UNCONTROLLED = "No control has yet shown that the code, not the load, limits the rate.";
    static final String BEHIND_A_QUEUE =
            "Another thread has only this much time to spare, though a queue hides that from short experiments.";
    static final String BESIDE_A_DEVICE =
            "It runs while a device works, and gains only until that device is the slower. How soon that is cannot be seen.";
    static final String CORRECTED =
            "Pauses alone mislead in this run, so this figure is corrected by really adding work."
                    + " A limit outside the program may end the gain sooner.";
    static final String SLOW_TO_SETTLE =
            "Its effect takes a while to show, as behind a deep queue, so only the longer experiments count.";

    static final String MAYBE_SLOW_TO_SETTLE =
            "Short experiments misled about another location, and may about this one.";

    private static final double LOST_SHARE = 0.02;
    private static final double UNWIND_SHARE = 0.05;
    private static final double OVERSHOOT_SHARE = 0.1;
    private static final double STOLEN_SHARE = 0.03;
    private static final double OTHER_LOAD_SHARE = 0.15;
    private static final double OUTSIDE_WAIT_SHARE = 0.03;
    private static final int FEW_SAMPLES = 10;
    /** Pauses come a sampling period at a time, so they cannot follow requests much shorter than that. */
    private static final double BRIEF_PERIODS = 0.1;

    private final Gauge gauge;
    private final int processors;
    private final long samplingPeriodNanos;

    Caveats(Evidence evidence) {
        gauge = evidence.gauge;
        int most = 1;

        for (Run run : evidence.runs) {
            most = Math.max(most, run.info().processors());
        }
        processors = most;
        samplingPeriodNanos = evidence.samplingPeriodNanos;
    }

    List<String> of(Evidence.Dossier dossier) {
        var tried = new Totals();
        for (Experiment experiment : dossier.experiments) {
            if (experiment.isSpeedup()) tried.add(experiment);
        }
        List<String> caveats = new ArrayList<>();
        double samples = tried.samples;
        double lost = tried.lostSamples;
        double wall = tried.wallNanos;
        above(caveats, lost / (lost + samples), LOST_SHARE, "%d %% of the samples were lost.");
        above(
                caveats,
                tried.failedUnwinds / samples,
                UNWIND_SHARE,
                "%d %% of the stacks could not be unwound, so some of its time may be missed.");
        above(
                caveats,
                tried.overshootNanos / Math.max(tried.pausedNanos, wall / 10),
                OVERSHOOT_SHARE,
                "Pauses lasted %d %% too long, which understates a gain.");
        above(
                caveats,
                tried.stolenNanos / (wall * processors),
                STOLEN_SHARE,
                "The hypervisor took %d %% of the processors' time.");
        above(
                caveats,
                tried.otherLoadNanos / (wall * processors),
                OTHER_LOAD_SHARE,
                "Other programs used %d %% of the processors' time.");
        if (tried.outsideWaitNanos > OUTSIDE_WAIT_SHARE * wall) {
            caveats.add("The program waits for input from outside its process tree, which no pause can slow.");
        }
        if (samples > 0) brevity(caveats, tried, dossier.selectedSamples(samplingPeriodNanos));
        if (dossier.runsWithoutBaseline > 0 && !dossier.isPaired()) {
            caveats.add("Its baselines come from other runs; put 0 in the same -s group to cancel drift.");
        }
        return caveats;
    }

    private void brevity(List<String> caveats, Totals tried, double selected) {
        if (selected < FEW_SAMPLES) {
            caveats.add("It is too brief for its sampling: its experiments caught %d sample%s."
                    .formatted((long) selected, selected == 1 ? "" : "s"));
        } else if (gauge.isPercentile() && tried.selectedNanos < BRIEF_PERIODS * samplingPeriodNanos * tried.count) {
            caveats.add("It is too brief for its sampling: few requests catch a sample, so trust the mean instead.");
        }
    }

    private static void above(List<String> caveats, double share, double limit, String sentence) {
        if (Double.isFinite(share) && share > limit) caveats.add(sentence.formatted(Math.round(100 * share)));
    }

    /** Summed in one pass: a large profile does not fit in the cache. */
    private final class Totals {
        double wallNanos;
        double selectedNanos;
        double count;
        double samples;
        double lostSamples;
        double failedUnwinds;
        double pausedNanos;
        double overshootNanos;
        double outsideWaitNanos;
        double stolenNanos;
        double otherLoadNanos;

        void add(Experiment experiment) {
            wallNanos += (double) experiment.wallNanos();
            selectedNanos += (double) experiment.selectedNanos();
            // Only the slow requests bear on a tail.
            if (gauge.isPercentile()) count += gauge.count(experiment) * (gauge.isTail() ? Distribution.TAIL : 1);
            Health health = experiment.health();
            samples += (double) health.samples();
            lostSamples += (double) health.lostSamples();
            failedUnwinds += (double) health.failedUnwinds();
            pausedNanos += (double) health.pausedNanos();
            overshootNanos += (double) health.overshootNanos();
            outsideWaitNanos += (double) health.outsideWaitNanos();
            stolenNanos += (double) health.stolenNanos();
            otherLoadNanos += (double) health.otherLoadNanos();
        }
    }
}
