package causal.experiments.scheduling;

import causal.core.Experiment;
import causal.core.Health;
import causal.core.Latency;
import causal.core.Location;
import causal.core.LocationInfo;
import causal.core.Profile;
import causal.core.Run;
import causal.core.Stack;
import causal.core.Tally;
import causal.core.Throughput;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;

/** One server behind a queue, under the real scheduler. Requests come at random, and a virtual speedup is exact. */
final class QueueSimulation {
    static final String POINT = "request";
    private static final double NANOS_BETWEEN_REQUESTS = 1e6;
    private static final long SAMPLE_NANOS = 1_000_000;

    /** A line that runs for this share of the requests. Line 0 stands for a stall of the machine. */
    record Step(int line, double chance, double milliseconds) {
        Stack stack() {
            var setting = new Stack.Setting("server#1", "", "", "", "", "", Stack.Kernel.NONE, false);
            return new Stack(
                    List.of("serve"),
                    Model.line(line),
                    Location.function("serve"),
                    "",
                    Stack.Activity.RUNNING,
                    setting);
        }
    }

    private final List<Step> steps;
    private final Random random;
    private final List<Experiment> experiments = new ArrayList<>();
    private final List<Tally> tallies = new ArrayList<>();
    private final Map<Location, LocationInfo> locations = new HashMap<>();
    private final double[] unsampledNanos;
    private double now;
    private double arrivedAt;
    private double talliedAt;
    private long untalliedRequests;
    private double selectedNanos;

    QueueSimulation(List<Step> steps, long seed) {
        this.steps = steps;
        random = new Random(new SplittableRandom(seed).nextLong());
        unsampledNanos = new double[steps.size()];
    }

    /** The gain in the 99th percentile, in percent, if the line took half its time. */
    static double truth(List<Step> steps, int line) {
        return 100 * (1 - percentile(steps, step -> step.line == line ? 0.5 : 0) / percentile(steps, step -> 0));
    }

    private static double percentile(List<Step> steps, ToDoubleFunction<Step> speedups) {
        var simulation = new QueueSimulation(steps, 0);
        double[] latencies =
                simulation.serve(500e9, steps.stream().mapToDouble(speedups).toArray(), new boolean[steps.size()]);
        Arrays.sort(latencies);
        return latencies[latencies.length / 100 * 99];
    }

    Profile run(double seconds) {
        var scheduler = new Scheduler(List.of(), false, Profile.EMPTY, Simulation.RUN, random);
        while (now < seconds * 1e9) {
            scheduler
                    .next()
                    .ifPresentOrElse(
                            trial -> scheduler.record(perform(trial)),
                            () -> serve(2e7, new double[steps.size()], new boolean[steps.size()]));
            scheduler.observe(closeTally());
        }
        return new Profile(
                List.of(new Run(Simulation.RUN, experiments, tallies, List.of(), List.of())), locations, List.of());
    }

    private Experiment perform(Trial trial) {
        if (!trial.members().isEmpty())
            locations.put(trial.location(), LocationInfo.ofContext(trial.location(), trial.members()));
        boolean[] selected = new boolean[steps.size()];
        double[] speedups = new double[steps.size()];
        for (int i = 0; i < speedups.length; i++) {
            selected[i] = steps.get(i).line > 0 && steps.get(i).stack().isIn(trial.location(), trial.members());
            speedups[i] = selected[i] ? trial.instrument().changePercent() / 100.0 : 0;
        }
        serve((double) trial.leadInNanos(), speedups, selected);
        long start = (long) now;
        selectedNanos = 0;
        double[] latencies = serve((double) trial.lengthNanos(), speedups, selected);
        Map<Long, Long> buckets = new TreeMap<>();
        for (double nanos : latencies)
            buckets.merge((long) Math.exp(Math.round(Math.log(nanos) * 45) / 45.0), 1L, Long::sum);
        var latency = new Latency(
                POINT,
                latencies.length,
                latencies.length,
                (long) Arrays.stream(latencies).sum(),
                buckets.entrySet().stream()
                        .map(each -> new Latency.Bucket(each.getKey(), each.getValue()))
                        .toList());
        var experiment = new Experiment(
                trial.location(),
                trial.instrument(),
                trial.stage(),
                trial.pair(),
                start,
                (long) now - start,
                0,
                (long) selectedNanos / SAMPLE_NANOS,
                (long) selectedNanos,
                List.of(),
                List.of(latency),
                Health.UNKNOWN,
                Experiment.Remote.NONE);
        experiments.add(experiment);
        return experiment;
    }

    /** Gives the latencies of the requests that end meanwhile. Those that are queued stay for the next call. */
    private double[] serve(double nanos, double[] speedups, boolean[] selected) {
        var latencies = DoubleStream.builder();
        for (double end = now + nanos; now < end; untalliedRequests++) {
            arrivedAt += -NANOS_BETWEEN_REQUESTS * Math.log(1 - random.nextDouble());
            now = Math.max(now, arrivedAt);
            for (int i = 0; i < steps.size(); i++) {
                if (random.nextDouble() >= steps.get(i).chance) continue;
                double usual = steps.get(i).milliseconds * Model.MILLISECOND * (0.8 + 0.4 * random.nextDouble());
                unsampledNanos[i] += usual;
                selectedNanos += selected[i] ? usual : 0;
                now += usual * (1 - speedups[i]);
            }
            latencies.add(now - arrivedAt);
        }
        return latencies.build().toArray();
    }

    private Tally closeTally() {
        List<Tally.Samples> samples = new ArrayList<>();
        for (int i = 0; i < steps.size(); i++) {
            long count = (long) unsampledNanos[i] / SAMPLE_NANOS;
            unsampledNanos[i] -= (double) (count * SAMPLE_NANOS);
            if (count > 0 && steps.get(i).line > 0)
                samples.add(new Tally.Samples(steps.get(i).stack(), count, count * SAMPLE_NANOS));
        }
        var tally = new Tally(
                (long) talliedAt,
                (long) (now - talliedAt),
                0,
                List.of(new Throughput(POINT, untalliedRequests)),
                samples);
        talliedAt = now;
        untalliedRequests = 0;
        tallies.add(tally);
        return tally;
    }
}
