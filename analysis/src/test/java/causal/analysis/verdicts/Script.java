package causal.analysis.verdicts;

import causal.analysis.estimation.Metric;
import causal.core.Experiment;
import causal.core.Health;
import causal.core.Instrument;
import causal.core.Latency;
import causal.core.Location;
import causal.core.Profile;
import causal.core.Run;
import causal.core.RunInfo;
import causal.core.Stack;
import causal.core.Tally;
import causal.core.Throughput;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntToDoubleFunction;

/** Writes a profile by hand. A baseline window has 100 visits of a millisecond. */
final class Script {
    static final String POINT = "visit";
    static final Metric THROUGHPUT = new Metric(POINT, Metric.Measure.THROUGHPUT);
    static final long WINDOW_NANOS = 100_000_000;

    final List<Experiment> experiments = new ArrayList<>();
    final List<Tally> tallies = new ArrayList<>();
    Experiment.Stage stage = Experiment.Stage.RANDOM;
    Health health = Health.UNKNOWN;
    long selectedNanos;
    long pair;
    double noise = 0.005;

    private final Random random = new Random(1);

    static Location line(int number) {
        return Location.line("a.c", number);
    }

    static Run run(boolean endToEnd, List<Experiment> experiments, List<Tally> tallies) {
        var info = new RunInfo("", 0, List.of(), "", "", Location.Kind.LINE, "perf", 1_000_000, 2, endToEnd, 1);
        return new Run(info, experiments, tallies, List.of(), List.of());
    }

    /** A window that takes this many times the usual, in virtual time. */
    Script window(int line, int speedup, double factor, long visits, Latency... latencies) {
        long duration = (long) (WINDOW_NANOS * factor * (1 + noise * random.nextGaussian()));
        long pause = selectedNanos * Math.max(0, speedup) / 100;
        experiments.add(new Experiment(
                line(line),
                Instrument.changing(speedup),
                stage,
                pair,
                0,
                duration + pause,
                pause,
                50,
                selectedNanos,
                visits < 0 ? List.of() : List.of(new Throughput(POINT, visits)),
                List.of(latencies),
                health,
                Experiment.Remote.NONE));
        return this;
    }

    Script pairs(int count, int line, int speedup, double gainPercent) {
        for (int i = 0; i < count; i++) {
            pair++;
            window(line, 0, 1, 100).window(line, speedup, 1 - gainPercent / 100, 100);
        }
        return this;
    }

    Script curve(int line, IntToDoubleFunction gainPercent) {
        for (int speedup : new int[] {15, 25, 50, 65, 75, 90})
            pairs(5, line, speedup, gainPercent.applyAsDouble(speedup));
        return this;
    }

    /** Says that the line took this share of a run of 100 s. */
    Script sampled(int line, double share) {
        var stack = new Stack(List.of("f"), line(line), null, "", Stack.Activity.RUNNING);
        var samples = new Tally.Samples(stack, (long) (share * 1e5), (long) (share * 1e11));
        tallies.add(new Tally(0, 100_000_000_000L, 0, List.of(new Throughput(POINT, 100_000)), List.of(samples)));
        return this;
    }

    Profile profile() {
        return new Profile(List.of(run(false, experiments, tallies)), Map.of(), List.of());
    }

    Finding first() {
        return Analysis.rank(profile(), THROUGHPUT).findings().get(0);
    }
}
