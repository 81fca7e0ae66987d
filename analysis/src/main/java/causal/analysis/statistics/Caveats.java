package causal.analysis.statistics;

import causal.core.Experiment;
import causal.core.Health;
import causal.core.Run;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;

/** Says where the model or the machine could not be trusted during one location's experiments. */
final class Caveats {
    static final String UNCONTROLLED = "No control has yet shown that the code, not the load, limits the rate.";
    static final String SLOW_TO_SETTLE =
            "Its effect takes a while to show, as behind a deep queue, so only the longer experiments count.";

    static final String MAYBE_SLOW_TO_SETTLE =
            "Short experiments misled about another location, and may about this one.";

    private static final double LOST_SHARE = 0.02;
    private static final double UNWIND_SHARE = 0.05;
    private static final double OVERSHOOT_SHARE = 0.1;
    private static final double STOLEN_SHARE = 0.03;
    private static final double OTHER_LOAD_SHARE = 0.15;
    private static final double OUTSIDE_WAIT_SHARE = 0.1;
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
        List<Experiment> tried =
                dossier.experiments.stream().filter(e -> e.speedupPercent() > 0).toList();
        List<String> caveats = new ArrayList<>();
        double samples = health(tried, Health::samples);
        double lost = health(tried, Health::lostSamples);
        double wall = sum(tried, Experiment::wallNanos);
        above(caveats, lost / (lost + samples), LOST_SHARE, "%d %% of the samples were lost.");
        above(
                caveats,
                health(tried, Health::failedUnwinds) / samples,
                UNWIND_SHARE,
                "%d %% of the stacks could not be unwound, so some of its time may be missed.");
        above(
                caveats,
                health(tried, Health::overshootNanos) / Math.max(health(tried, Health::pausedNanos), wall / 10),
                OVERSHOOT_SHARE,
                "Pauses lasted %d %% too long, which understates a gain.");
        above(
                caveats,
                health(tried, Health::stolenNanos) / (wall * processors),
                STOLEN_SHARE,
                "The hypervisor took %d %% of the processors' time.");
        above(
                caveats,
                health(tried, Health::otherLoadNanos) / (wall * processors),
                OTHER_LOAD_SHARE,
                "Other programs used %d %% of the processors' time.");
        if (health(tried, Health::outsideWaitNanos) > OUTSIDE_WAIT_SHARE * wall) {
            caveats.add("The program waits for input from outside its process tree, which no pause can slow.");
        }
        if (samples > 0) brevity(caveats, tried, dossier.selectedSamples(samplingPeriodNanos));
        if (dossier.runsWithoutBaseline > 0 && !dossier.isPaired()) {
            caveats.add("Its baselines come from other runs; put 0 in the same -s group to cancel drift.");
        }
        return caveats;
    }

    private void brevity(List<String> caveats, List<Experiment> tried, double selected) {
        if (selected < FEW_SAMPLES) {
            caveats.add("It is too brief for its sampling: its experiments caught %d sample%s."
                    .formatted((long) selected, selected == 1 ? "" : "s"));
        } else if (gauge.isPercentile()
                && sum(tried, Experiment::selectedNanos)
                        < BRIEF_PERIODS * samplingPeriodNanos * sum(tried, gauge::count)) {
            caveats.add("It is too brief for its sampling: few requests catch a sample, so trust the mean instead.");
        }
    }

    private static void above(List<String> caveats, double share, double limit, String sentence) {
        if (Double.isFinite(share) && share > limit) caveats.add(sentence.formatted(Math.round(100 * share)));
    }

    private static double health(List<Experiment> experiments, ToLongFunction<Health> field) {
        return sum(experiments, experiment -> field.applyAsLong(experiment.health()));
    }

    private static double sum(List<Experiment> experiments, ToLongFunction<Experiment> field) {
        double sum = 0;
        for (Experiment experiment : experiments) sum += field.applyAsLong(experiment);
        return sum;
    }
}
