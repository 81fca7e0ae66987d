package causal.analysis.commands;

import causal.core.Experiment;
import causal.core.Health;
import causal.core.Instrument;
import causal.core.Latency;
import causal.core.Location;
import causal.core.LocationInfo;
import causal.core.Reading;
import causal.core.RunInfo;
import causal.core.Stack;
import causal.core.Tally;
import causal.core.Throughput;
import causal.core.format.JournalWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.Stream;

/** Writes the journal of an imagined program whose lines have a known worth. */
final class Recording {
    private static final long WINDOW_NANOS = 100_000_000;
    private static final int[] SPEEDUPS = {50, 100, 25, 75, -25};

    /** The gain maps the line's speedup to the program's, both as fractions. */
    record Line(Location location, String text, double share, DoubleUnaryOperator gain, Stack.Activity activity) {}

    final List<Line> lines = new ArrayList<>();
    final List<String> notes = new ArrayList<>();
    /** By line; none for a journal of the first release. */
    Map<Location, String> processes = Map.of();

    String build = "first";
    String point = "frame";
    String function = "step()";
    String caller = "/src/main.c:7";
    List<String> command = List.of("./app", "--fast");
    double nanosPerVisit = 100_000;
    int rounds = 30;
    int startSecond = 1;
    boolean withLatency;
    boolean pairsRequests = true;
    /** The rate then stays the same, and only the latency gains. */
    boolean isPaced;
    /** Those outside the function. */
    List<String> frames = List.of("main");
    /** For the lines that are not in {@link #function}. */
    Map<Integer, String> functions = Map.of();

    double otherProcessors;
    long lostSamples;
    double runningThreads = 6;
    double busyProcessors = 1.5;
    double switchesPerSecond = 900;

    /** At half their time the lines gain 20 %, 6 %, 0 % and -10 %. */
    static Recording ofFourLines(String file) {
        return new Recording()
                .line(file, 12, "solve(grid);", 0.08, speedup -> 0.4 * speedup)
                .line(file, 14, "encode(frame);", 0.2, speedup -> Math.min(0.06, 0.2 * speedup))
                .line(file, 15, "polish(spare);", 0.6, speedup -> 0)
                .line(file, 30, "lock(&queue);", 0.05, speedup -> -0.2 * speedup);
    }

    Recording line(String file, int line, String text, double share, DoubleUnaryOperator gain) {
        lines.add(new Line(Location.line(file, line), text, share, gain, Stack.Activity.RUNNING));
        return this;
    }

    Path writeTo(Path folder) throws IOException {
        Path journal = Files.createDirectories(folder.resolve("causal")).resolve("experiments.jsonl");
        var run = new RunInfo(
                build + startSecond,
                startSecond * 1_000_000_000L,
                command,
                build,
                "",
                Location.Kind.LINE,
                "perf",
                1_000_000,
                2,
                false,
                1);
        try (JournalWriter writer = JournalWriter.open(journal, run)) {
            for (Line line : lines) describe(writer, line);
            for (String note : notes) writer.note(note);
            Random random = new Random(startSecond);
            long windows = 0;
            for (int round = 0; round < Math.max(1, rounds); round++) {
                long start = windows * WINDOW_NANOS;
                for (Line line : rounds == 0 ? List.<Line>of() : lines) {
                    long pair = 1 + windows / 2;
                    writer.append(window(line, 0, pair, windows++, random));
                    writer.append(window(line, SPEEDUPS[round % SPEEDUPS.length], pair, windows++, random));
                }
                writer.append(tally(start, 2 * WINDOW_NANOS * lines.size()));
                writer.append(new Reading(
                        start, busyProcessors + random.nextDouble() / 4, 64 << 20, switchesPerSecond, 2400, 0.01));
            }
        }
        return journal;
    }

    private void describe(JournalWriter writer, Line line) throws IOException {
        if (line.location().isCallSite()) return;
        String name = line.location().name();
        int colon = name.lastIndexOf(':');
        int number = Integer.parseInt(name.substring(colon + 1));
        writer.describe(new LocationInfo(
                line.location(), name.substring(0, colon), number, functionOf(line.location()), "/app", line.text()));
    }

    private String functionOf(Location line) {
        return functions.getOrDefault(Integer.valueOf(line.name().replaceFirst("(?s).*:", "")), function);
    }

    private Experiment window(Line line, int speedup, long pair, long index, Random random) {
        long pause = Math.round(line.share() * WINDOW_NANOS * Math.max(0, speedup) / 200);
        double period = nanosPerVisit * (1 - line.gain().applyAsDouble(speedup / 100.0));
        period *= 1 + 0.004 * random.nextGaussian();
        long visits = Math.round((WINDOW_NANOS - pause) / (isPaced ? nanosPerVisit : period));
        long selected = Math.round(runningThreads * line.share() * nanosPerVisit * visits);
        List<Latency.Bucket> histogram = new ArrayList<>();
        for (int i = 0; pairsRequests && i < 10; i++)
            histogram.add(new Latency.Bucket(Math.round(period * (1.1 + 0.2 * i)), visits / 10));
        var latency = new Latency("request", visits, visits, Math.round(2 * period * visits), histogram);
        return new Experiment(
                line.location(),
                Instrument.changing(speedup),
                Experiment.Stage.RANDOM,
                pair,
                index * WINDOW_NANOS,
                WINDOW_NANOS,
                pause,
                selected / 1_000_000,
                selected,
                List.of(new Throughput(point, visits)),
                withLatency ? List.of(latency) : List.of(),
                new Health(100, lostSamples, 0, pause, 0, 0, 0, Math.round(otherProcessors * WINDOW_NANOS)),
                Experiment.Remote.NONE);
    }

    /** The time that no line takes is spent in one that is never tried. */
    private Tally tally(long start, long nanos) {
        List<Tally.Samples> samples = new ArrayList<>();
        double left = 1;
        for (Line line : lines) {
            if (line.location().isCallSite()) continue;
            samples.add(samples(line.location(), line.activity(), line.share() * nanos));
            left -= line.share();
        }
        if (left > 0.001) samples.add(samples(Location.line("/src/log.c", 3), Stack.Activity.RUNNING, left * nanos));
        long visits = Math.round(nanos / nanosPerVisit);
        List<Throughput> counts = new ArrayList<>(List.of(new Throughput(point, visits)));
        if (withLatency) counts.add(new Throughput("request", visits));
        return new Tally(start, nanos, 0, counts, samples);
    }

    private Tally.Samples samples(Location location, Stack.Activity activity, double nanos) {
        String process = processes.getOrDefault(location, "");
        var setting = new Stack.Setting(
                process.isEmpty() ? "" : process + "#1", "", "", "", "", process, Stack.Kernel.NONE, false);
        String own = functionOf(location);
        List<String> all = Stream.concat(frames.stream(), Stream.of(own)).toList();
        var stack = new Stack(all, location, Location.function(own), caller, activity, setting);
        return new Tally.Samples(stack, Math.round(runningThreads * nanos / 1e6), Math.round(runningThreads * nanos));
    }
}
