package causal.experiments.scheduling;

import causal.analysis.verdicts.Analysis;
import causal.analysis.verdicts.Ranking;
import causal.core.Experiment;
import causal.core.Health;
import causal.core.Instrument;
import causal.core.Latency;
import causal.core.Location;
import causal.core.LocationInfo;
import causal.core.Profile;
import causal.core.Run;
import causal.core.RunInfo;
import causal.core.Tally;
import causal.core.Throughput;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;

/** Plays the driver and the shim: runs a model visit by visit under the real scheduler, and keeps the truth. */
final class Simulation {
    private static final String POINT = "visit";
    private static final long SAMPLE_NANOS = 1_000_000;
    static final RunInfo RUN =
            new RunInfo("run", 0, List.of("model"), "b", "", Location.Kind.LINE, "perf", SAMPLE_NANOS, 2, false, 1);
    private static final Location NOWHERE = Location.function("nowhere");

    private static final class Counters {
        double wall;
        double pause;
        double visits;
        double busy;
        long hits;
    }

    final List<Experiment> experiments = new ArrayList<>();
    final List<Trial> trials = new ArrayList<>();

    private final Map<Location, LocationInfo> locations = new HashMap<>();
    private final Model model;
    private final Random random;
    private final Machine machine;
    private final List<Tally> tallies = new ArrayList<>();
    private final long[] samples;
    private final double[] untilSample = new double[3];
    /** By phase: the visits made, each weighted by how slow the machine was. */
    private final double[] slowVisits = new double[2];

    private Counters tally = new Counters();
    private double now;
    /** When the target or the instrument last changed. */
    private double planned;

    private double usualNanos;
    private double backlog;
    private long visit;

    Simulation(Model model, long seed, double roughness) {
        this.model = model;
        random = new Random(new SplittableRandom(seed).nextLong());
        machine = new Machine(random, roughness);
        samples = new long[model.work.size()];
    }

    Simulation run(double seconds) {
        return run(seconds, new Scheduler(List.of(), false, Profile.EMPTY, Simulation.RUN, random));
    }

    Simulation run(double seconds, Scheduler scheduler) {
        while (now < seconds * 1e9 && !scheduler.settled()) {
            Optional<Trial> next = scheduler.next();
            if (next.isPresent()) {
                Experiment experiment = perform(next.get());
                experiments.add(experiment);
                scheduler.record(experiment);
            } else {
                advance(NOWHERE, Instrument.NONE, 2e7, 0);
            }
            scheduler.observe(closeTally());
        }
        return this;
    }

    private Experiment perform(Trial trial) {
        Trial last = trials.isEmpty() ? null : trials.get(trials.size() - 1);
        if (last == null
                || !last.location().equals(trial.location())
                || !last.instrument().equals(trial.instrument())) planned = now;
        trials.add(trial);
        if (!trial.members().isEmpty())
            locations.put(trial.location(), LocationInfo.ofContext(trial.location(), trial.members()));
        advance(trial.location(), trial.instrument(), (double) trial.leadInNanos(), planned);
        long start = (long) now;
        Counters window = advance(trial.location(), trial.instrument(), (double) trial.lengthNanos(), planned);
        long visits = (long) window.visits;
        var histogram = List.of(new Latency.Bucket((long) (window.busy / visits), visits));
        return new Experiment(
                trial.location(),
                trial.instrument(),
                trial.stage(),
                trial.pair(),
                start,
                (long) window.wall,
                (long) Math.min(window.wall, window.pause),
                window.hits,
                window.hits * SAMPLE_NANOS,
                model.latency ? List.of() : List.of(new Throughput(POINT, visits)),
                model.latency ? List.of(new Latency(POINT, visits, visits, (long) window.busy, histogram)) : List.of(),
                Health.UNKNOWN,
                Experiment.Remote.NONE);
    }

    /** Whole visits, until at least this much time has passed. */
    private Counters advance(Location location, Instrument instrument, double nanos, double plannedAt) {
        int speedupPercent = instrument.speedupPercent();
        boolean[] selected = selection(location);
        var window = new Counters();
        while (window.wall < nanos) {
            int phase = phase(visit++);
            double[] usual = threadNanos(phase, selected, 0);
            double[] changed = threadNanos(phase, selected, instrument.changePercent() / 100.0);
            double[] without = threadNanos(phase, selected, 1);
            double length = Math.max(Math.max(usual[0], usual[1]), model.paceNanos);
            double slowness = machine.slowness(length);
            double stall = machine.stallNanos(length);
            slowVisits[phase] += slowness;
            usualNanos += slowness * Math.max(usual[0], usual[1]) + stall;
            boolean hidden = now - plannedAt < model.queueNanos && instrument.isSpeedup();
            int pacer = hidden || changed[0] >= changed[1] ? 0 : 1;
            double busy = slowness * changed[pacer] + stall;
            long[] hitsOn = {
                sample(0, phase, slowness * usual[0], usual[0], selected),
                sample(1, phase, slowness * usual[1], usual[1], selected)
            };
            long hits = hitsOn[0] + hitsOn[1];
            double nanosPerHit = speedupPercent / 100.0 * SAMPLE_NANOS;
            double pause = nanosPerHit * hitsOn[usual[0] - without[0] >= usual[1] - without[1] ? 0 : 1];
            // The pauses follow the samples. Their luck shows in virtual time only if that thread sets the pace.
            if (usual[pacer] > changed[pacer])
                busy += slowness * (usual[pacer] - changed[pacer]) - nanosPerHit * hitsOn[pacer];
            busy += model.pauseHarm * pause;
            double wall = wait(busy + pause);
            long sleeping = sample(Model.SLEEPER, phase, wall, 0, selected);
            double sleepPause = speedupPercent / 100.0 * sleeping * SAMPLE_NANOS;
            if (sleeping > 0 && speedupPercent > 0) {
                // The sleeper's credit stretches the visit, and the stretch earns more credit.
                sleepPause = wall * speedupPercent / (100.0 - Math.min(90, speedupPercent));
                sleeping += sample(Model.SLEEPER, phase, sleepPause, 0, selected);
            }
            for (Counters counters : List.of(window, tally)) {
                counters.wall += wall + sleepPause;
                counters.pause += pause + sleepPause;
                counters.visits += model.visitsEach;
                counters.busy += busy;
                counters.hits += hits + sleeping;
            }
            now += wall + sleepPause;
        }
        return window;
    }

    /** A paced program waits for its next request, unless it has fallen behind. */
    private double wait(double busyNanos) {
        if (model.paceNanos == 0) return busyNanos;
        double wall = Math.max(busyNanos, model.paceNanos - backlog);
        backlog = Math.max(0, backlog + wall - model.paceNanos);
        return wall;
    }

    private boolean[] selection(Location location) {
        boolean[] selected = new boolean[samples.length];
        for (int i = 0; i < selected.length; i++)
            selected[i] = model.work
                    .get(i)
                    .stack()
                    .isIn(
                            location,
                            locations.containsKey(location)
                                    ? locations.get(location).members()
                                    : Set.of());
        return selected;
    }

    private int phase(long number) {
        if (model.phaseVisits.length == 0) return 0;
        return number % (model.phaseVisits[0] + model.phaseVisits[1]) < model.phaseVisits[0] ? 0 : 1;
    }

    private double[] threadNanos(int phase, boolean[] selected, double speedup) {
        double[] nanos = new double[3];
        for (int i = 0; i < selected.length; i++) {
            Model.Work work = model.work.get(i);
            if (work.phase() == 1 - phase) continue;
            nanos[work.thread()] += work.nanos() * (selected[i] ? 1 - speedup : 1);
        }
        return nanos;
    }

    /** Takes the thread's samples, and returns how many hit the selection. */
    private long sample(int thread, int phase, double nanos, double usual, boolean[] selected) {
        long hits = 0;
        for (untilSample[thread] -= nanos; untilSample[thread] < 0; untilSample[thread] += SAMPLE_NANOS) {
            double left = random.nextDouble() * usual;
            for (int i = 0; i < selected.length; i++) {
                Model.Work work = model.work.get(i);
                if (work.thread() != thread || work.phase() == 1 - phase) continue;
                left -= work.nanos();
                if (left > 0) continue;
                samples[i]++;
                if (selected[i]) hits++;
                break;
            }
        }
        return hits;
    }

    private Tally closeTally() {
        List<Tally.Samples> taken = new ArrayList<>();
        for (int i = 0; i < samples.length; i++) {
            if (samples[i] > 0)
                taken.add(new Tally.Samples(model.work.get(i).stack(), samples[i], samples[i] * SAMPLE_NANOS));
        }
        var closed = new Tally(
                (long) (now - tally.wall),
                (long) tally.wall,
                (long) tally.pause,
                List.of(new Throughput(POINT, (long) tally.visits), new Throughput("idle", 0)),
                taken);
        Arrays.fill(samples, 0);
        tally = new Counters();
        tallies.add(closed);
        return closed;
    }

    double seconds() {
        return now / 1e9;
    }

    /** The gain in percent, over this very run, had the location taken half its time. */
    double truth(Location location) {
        if (model.paceNanos > 0 && !model.latency) return 0;
        boolean[] selected = selection(location);
        double saved = 0;
        for (int phase = 0; phase < 2; phase++) {
            double[] usual = threadNanos(phase, selected, 0);
            double[] halved = threadNanos(phase, selected, 0.5);
            saved += slowVisits[phase] * (Math.max(usual[0], usual[1]) - Math.max(halved[0], halved[1]));
        }
        return 100 * saved / usualNanos;
    }

    Profile profile() {
        return new Profile(List.of(new Run(RUN, experiments, tallies, List.of(), List.of())), locations, List.of());
    }

    Ranking ranking() {
        Profile profile = profile();
        return Analysis.rank(profile, Analysis.metrics(profile).get(0));
    }
}
