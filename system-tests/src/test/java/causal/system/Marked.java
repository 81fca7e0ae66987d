package causal.system;

import causal.core.Experiment;
import causal.core.Profile;
import causal.core.Throughput;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** A profiled run of a program that marks progress: what it printed, and what the profiler counted. */
record Marked(Command.Result result, Path output) {
    static final Path SOURCES = Product.PROGRAMS.resolve("points");
    static final Path EXAMPLES = Product.ROOT.resolve("examples/causal");
    static final Path EXAMPLE_BINARIES = EXAMPLES.resolve("target/cmake/bin");

    /** Runs a command that starts the profiler, with an output folder of its own. */
    static Marked by(Command profiler, Path folder) {
        try {
            Path output = Files.createTempDirectory(folder, "output");
            return new Marked(profiler.env("ROCPROFSYS_OUTPUT_PATH", output).succeed(), output);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Profiles a program that works until a file named "stop" appears, for as long as the condition takes. */
    static Marked until(Predicate<Marked> condition, Path folder, Object... words) {
        try {
            Path output = Files.createTempDirectory(folder, "output");
            try (var run = new Profiled(output, words)) {
                Marked soFar = new Marked(new Command.Result(0, "", ""), output);
                return new Marked(run.await(() -> condition.test(soFar)).succeed(), output);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static Marked profile(Path folder, Object... program) {
        return by(new Command(folder, Product.LAUNCHER, "--", List.of(program)), folder);
    }

    /** Configures and builds a CMake project against an installation, and returns its build folder. */
    static Path buildProject(Path folder, Path project, Path prefix) {
        Path build = folder.resolve("build");
        new Command(folder, "cmake", "-S", project, "-B", build, "-DCMAKE_PREFIX_PATH=" + prefix).succeed();
        new Command(folder, "cmake", "--build", build).succeed();
        return build;
    }

    Profile read() {
        return Profiled.profile(output);
    }

    /** Visits to each throughput point, and departures from each latency point. */
    Map<String, Long> counts() {
        return read().runs().stream()
                .flatMap(run -> run.tallies().stream())
                .flatMap(tally -> tally.visits().stream())
                .filter(count -> count.visits() > 0)
                .collect(Collectors.groupingBy(Throughput::point, Collectors.summingLong(Throughput::visits)));
    }

    List<Experiment> experiments() {
        return read().runs().stream().flatMap(run -> run.experiments().stream()).toList();
    }
}
