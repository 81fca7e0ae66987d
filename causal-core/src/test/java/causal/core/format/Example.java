package causal.core.format;

import causal.core.Experiment;
import causal.core.Health;
import causal.core.Instrument;
import causal.core.Latency;
import causal.core.Location;
import causal.core.LocationInfo;
import causal.core.Profile;
import causal.core.Reading;
import causal.core.Run;
import causal.core.RunInfo;
import causal.core.Stack;
import causal.core.Tally;
import causal.core.Throughput;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A run with one of everything. It is what {@code journal-v1.jsonl} holds, so its values must not change. */
final class Example {
    static final Location LINE = Location.line("/src/caf\u00E9 au lait.cpp", 14);
    static final Location FUNCTION = Location.function("step(int)");
    static final LocationInfo SOURCE =
            new LocationInfo(LINE, "/src/caf\u00E9 au lait.cpp", 14, "step(int)", "/bin/app", "\tx += \"y\";");
    static final Stack IN_STEP = new Stack(
            List.of("main", "step(int)", "memcpy"), LINE, FUNCTION, "/src/main.cpp:7", Stack.Activity.RUNNING);
    static final Stack OUT_OF_SCOPE = new Stack(List.of("read"), null, null, "", Stack.Activity.WAITING);
    static final Tally TALLY = new Tally(
            5,
            4_000_000_000L,
            100_000_000,
            List.of(new Throughput("tick", 400)),
            List.of(new Tally.Samples(IN_STEP, 700, 699_000_000), new Tally.Samples(OUT_OF_SCOPE, 3, 12_000_000)));
    static final Experiment FULL = new Experiment(
            LINE,
            Instrument.changing(20),
            Experiment.Stage.REFINE,
            7,
            100_000_000,
            1_000_000_000,
            100_000_000,
            500,
            499_000_000,
            List.of(new Throughput("tick", 100)),
            List.of(new Latency("req", 90, 88, 2_250_000_000L, List.of(new Latency.Bucket(25_000_000, 88)))),
            new Health(1, 2, 3, 4, 5, 6, 7, 8),
            Experiment.Remote.NONE);
    static final Run RUN = new Run(
            info("first", 5_000_000_000L, "build-1"),
            List.of(
                    FULL,
                    window(LINE, -10, 3),
                    window(LINE.calledFrom("/src/main.cpp:7"), 50, 4),
                    window(FUNCTION, 0, 0)),
            List.of(TALLY),
            List.of(new Reading(1_000_000_000, 1.5, 4096, 12.25, 2400, 0.01)),
            List.of("Perf is not allowed here."));
    static final Profile PROFILE = new Profile(
            List.of(RUN), Map.of(LINE, SOURCE), List.of(), Set.of("MPI_Barrier"), Map.of(LINE, List.of(0, 2)));

    private Example() {}

    static void write(Path journal) throws IOException {
        try (var writer = JournalWriter.open(journal, RUN.info())) {
            writer.describe(SOURCE);
            for (Experiment experiment : RUN.experiments()) writer.append(experiment);
            writer.append(TALLY);
            writer.append(RUN.readings().get(0));
            writer.note(RUN.notes().get(0));
            writer.automaticPoint("MPI_Barrier");
            writer.ranks(LINE, List.of(1));
            writer.ranks(LINE, List.of(0, 2));
        }
    }

    static void write(Path journal, RunInfo run, Experiment... experiments) throws IOException {
        try (var writer = JournalWriter.open(journal, run)) {
            for (Experiment experiment : experiments) writer.append(experiment);
        }
    }

    static RunInfo info(String id, long start, String build) {
        return new RunInfo(
                id, start, List.of("./app", "a b"), build, "-S x", Location.Kind.LINE, "timer", 1_000_000, 2, false, 1);
    }

    static Experiment window(Location location, int speedup, long visits) {
        return new Experiment(
                location,
                Instrument.changing(speedup),
                Experiment.Stage.SCREEN,
                0,
                1_100_000_000,
                50_000_000,
                0,
                2,
                0,
                visits == 0 ? List.of() : List.of(new Throughput("tick", visits)),
                List.of(),
                Health.UNKNOWN,
                Experiment.Remote.NONE);
    }

    static Profile read(Path... paths) {
        return Profiles.read(List.of(paths));
    }

    static List<Experiment> experiments(Profile profile) {
        return profile.runs().stream()
                .flatMap(run -> run.experiments().stream())
                .toList();
    }

    static List<Long> visits(Profile profile) {
        return experiments(profile).stream()
                .map(experiment -> experiment.throughputs().get(0).visits())
                .toList();
    }
}
