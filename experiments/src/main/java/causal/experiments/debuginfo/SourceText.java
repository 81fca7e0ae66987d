package causal.experiments.debuginfo;

import static java.nio.charset.StandardCharsets.UTF_8;

import causal.core.LocationInfo;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Reads the text of a location's line. Each call reads the file, so ask once, and only for sampled locations. */
public final class SourceText {
    private static final long LARGEST_FILE_BYTES = 32 << 20;
    private static final int LONGEST_TEXT = 300;

    private SourceText() {}

    /** Without indentation; empty if the source is not at hand. */
    public static String of(LocationInfo info) {
        if (info.line() <= 0 || info.file().isEmpty()) return "";
        return find(info).map(file -> read(file, info.line())).orElse("");
    }

    /** A prefix map leaves a path relative to the top of the project, which is usually above the binary. */
    private static Optional<Path> find(LocationInfo info) {
        Path module = Path.of(info.module()).toAbsolutePath();
        for (Path folder = module.getParent(); folder != null; folder = folder.getParent()) {
            Path file = folder.resolve(info.file());
            if (Files.isRegularFile(file)) return Optional.of(file);
        }
        return Optional.empty();
    }

    private static String read(Path file, int line) {
        try (var in = new BufferedReader(new InputStreamReader(Files.newInputStream(file), UTF_8))) {
            if (Files.size(file) > LARGEST_FILE_BYTES) return "";
            String text = in.lines()
                    .skip(line - 1L)
                    .findFirst()
                    .orElse("")
                    .replace("\uFEFF", "")
                    .strip();
            if (text.codePointCount(0, text.length()) <= LONGEST_TEXT) return text;
            return text.substring(0, text.offsetByCodePoints(0, LONGEST_TEXT)) + "…";
        } catch (IOException | UncheckedIOException e) {
            return "";
        }
    }
}
