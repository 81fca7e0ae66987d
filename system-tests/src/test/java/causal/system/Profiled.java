package causal.system;

import static org.assertj.core.api.Assertions.assertThat;

import causal.core.Experiment;
import causal.core.Location;
import causal.core.Profile;
import causal.core.Stack;
import causal.core.Tally;
import causal.core.format.Profiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A program under the launcher that works until a file named "stop" appears. A test thus waits for what it needs to
 * see in the journal, and does not depend on the machine's speed.
 */
final class Profiled implements AutoCloseable {
    static final Predicate<Experiment> SPED_UP = experiment -> experiment.isSpeedup()
            && experiment.selectedSamples() > 0
            && !experiment.throughputs().isEmpty();

    private static final Duration PATIENCE = Duration.ofSeconds(40);

    private final Path folder;
    private final Command.Running running;

    /** The words follow the launcher's name. */
    Profiled(Path folder, Object... words) {
        this(folder, new Command(folder, Product.LAUNCHER, List.of(words)));
    }

    Profiled(Path folder, Command command) {
        this.folder = folder;
        running = command.env("ROCPROFSYS_OUTPUT_PATH", folder).start();
    }

    /** Runs it until one experiment has sped something up, and expects it to end well. */
    static Command.Result briefly(Path folder, Object... words) {
        try (var run = new Profiled(folder, words)) {
            return run.await(1, SPED_UP).succeed();
        }
    }

    static Profile profile(Path folder) {
        Path journal = folder.resolve("causal/experiments.jsonl");
        return journal.toFile().length() == 0 ? Profile.EMPTY : Profiles.read(List.of(journal));
    }

    static Stream<Experiment> experiments(Path folder) {
        return profile(folder).runs().stream().flatMap(run -> run.experiments().stream());
    }

    /** Those of which a sample counted for some location. */
    static Stream<Stack> stacks(Path folder) {
        return profile(folder).runs().stream()
                .flatMap(run -> run.tallies().stream())
                .flatMap(tally -> tally.samples().stream())
                .map(Tally.Samples::stack)
                .filter(stack -> stack.location() != null);
    }

    /** How many the journal holds, in scope or not. */
    static long samples(Path folder) {
        return profile(folder).runs().stream()
                .flatMap(run -> run.tallies().stream())
                .flatMap(tally -> tally.samples().stream())
                .mapToLong(Tally.Samples::count)
                .sum();
    }

    static Stream<String> sampledNames(Path folder) {
        return stacks(folder).map(Stack::location).map(Location::name).distinct();
    }

    static void waitUntil(String what, BooleanSupplier condition) {
        for (long end = System.nanoTime() + PATIENCE.toNanos(); !condition.getAsBoolean(); ) {
            assertThat(System.nanoTime()).as("waiting for " + what).isLessThan(end);
            LockSupport.parkNanos(50_000_000);
        }
    }

    Process launcher() {
        return running.process();
    }

    String errorsSoFar() {
        try {
            return Files.readString(running.errFile());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    Profiled await(int count, Predicate<Experiment> kind) {
        return await(() -> experiments(folder).filter(kind).count() >= count);
    }

    Profiled await(BooleanSupplier condition) {
        waitUntil("the profile", () -> !launcher().isAlive() || condition.getAsBoolean());
        if (!condition.getAsBoolean()) throw new AssertionError("it ended early: " + running.finish());
        return this;
    }

    Command.Result stop() {
        try {
            Files.writeString(folder.resolve("stop"), "");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return running.finish();
    }

    Command.Result awaitEnd() {
        return running.finish();
    }

    Command.Result succeed() {
        Command.Result result = stop();
        assertThat(result.status()).as("%s", result).isZero();
        return result;
    }

    @Override
    public void close() {
        running.close();
    }
}
