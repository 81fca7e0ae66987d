package causal.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collection;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A real process, run in a test's folder with its output captured. */
final class Command {
    private static final int TIMEOUT_SECONDS = 120;

    record Result(int status, String out, String err) {}

    private final ProcessBuilder builder;
    private final Path folder;

    /** A word that is a collection stands for its elements. */
    Command(Path folder, Object... words) {
        this.folder = folder;
        builder = new ProcessBuilder(flatten(Arrays.asList(words)).toList()).directory(folder.toFile());
        builder.environment().keySet().removeIf(name -> name.startsWith("ROCPROFSYS"));
    }

    private static Stream<String> flatten(Object word) {
        return word instanceof Collection<?> many
                ? many.stream().flatMap(Command::flatten)
                : Stream.of(word.toString());
    }

    Command env(String name, Object value) {
        builder.environment().put(name, value.toString());
        return this;
    }

    Result run() {
        try (Running running = start()) {
            return running.finish();
        }
    }

    /** Runs it, and fails the test unless it exits with 0. */
    Result succeed() {
        Result result = run();
        assertThat(result.status()).as("%s: %s", builder.command(), result).isZero();
        return result;
    }

    Running start() {
        try {
            Path out = Files.createTempFile(folder, "stdout", ".txt");
            Path err = Files.createTempFile(folder, "stderr", ".txt");
            builder.redirectOutput(out.toFile()).redirectError(err.toFile());
            return new Running(builder.start(), out, err);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Closing it ends the process and its descendants. */
    record Running(Process process, Path outFile, Path errFile) implements AutoCloseable {
        Result finish() {
            try {
                process.getOutputStream().close();
                assertThat(process.waitFor(TIMEOUT_SECONDS, TimeUnit.SECONDS))
                        .as("the command ends; it wrote: %s", text(errFile))
                        .isTrue();
                return new Result(process.exitValue(), text(outFile), text(errFile));
            } catch (IOException | InterruptedException e) {
                throw new AssertionError(e);
            }
        }

        private static String text(Path file) throws IOException {
            return new String(Files.readAllBytes(file), UTF_8);
        }

        @Override
        public void close() {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly();
        }
    }
}
