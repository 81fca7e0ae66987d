package causal.experiments.code.elf;

import causal.core.LocationInfo;
import causal.core.NativePaths;
import causal.core.SourceFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Quotes the lines of one run's locations, from the files that are no newer than the code that was built from them. */
public final class SourceText {
    private static final int LONGEST_TEXT = 300;
    private static final int CACHED_LINES = 500_000;
    private static final int MOST_CLASS_FILES = 50_000;

    private final long startMillis = System.currentTimeMillis();
    private final Consumer<String> notes;
    private final Map<Path, SourceFile> files = new HashMap<>();
    private final Map<String, Long> builtMillis = new HashMap<>();
    private final Set<List<String>> objections = new HashSet<>();
    private long cachedLines;

    /** Each reason not to quote is noted once for a module: a checkout may have touched hundreds of its files. */
    public SourceText(Consumer<String> notes) {
        this.notes = notes;
    }

    /** The text alone, of one location. */
    public static String of(LocationInfo info) {
        return new SourceText(note -> {}).quote(info).sourceText();
    }

    /** Adds the line without its indentation, if the source that was built is at hand. */
    public LocationInfo quote(LocationInfo info) {
        if (info.line() <= 0 || info.file().isEmpty()) return info;
        SourceFile source = find(info).map(file -> asBuilt(file, info.module())).orElse(SourceFile.NONE);
        String text = source.line(info.line()).strip();
        if (text.codePointCount(0, text.length()) > LONGEST_TEXT) {
            text = text.substring(0, text.offsetByCodePoints(0, LONGEST_TEXT)) + "…";
        }
        return info.withSource(text, source.checksum());
    }

    /** A prefix map leaves a path relative to the top of the project, which is usually above the binary. */
    private static Optional<Path> find(LocationInfo info) {
        Path module = NativePaths.of(info.module()).toAbsolutePath();
        for (Path folder = module.getParent(); folder != null; folder = folder.getParent()) {
            Path file = folder.resolve(NativePaths.of(info.file()));
            if (Files.isRegularFile(file)) return Optional.of(file);
        }
        return Optional.empty();
    }

    private SourceFile asBuilt(Path file, String module) {
        if (modifiedMillis(file) > builtMillis.computeIfAbsent(module, this::builtMillis)) {
            return refuse(file, module, "was modified after the program was built", "Rebuild it to see them.");
        }
        if (cachedLines > CACHED_LINES) {
            files.clear();
            cachedLines = 0;
        }
        return files.computeIfAbsent(file, unread -> read(file, module));
    }

    private SourceFile read(Path file, String module) {
        try {
            SourceFile source = SourceFile.read(file);
            cachedLines += source.lines().size();
            return source;
        } catch (CharacterCodingException e) {
            return refuse(file, module, "is not UTF-8", "Convert it with iconv and rebuild to see them.");
        }
    }

    private SourceFile refuse(Path file, String module, String cause, String remedy) {
        if (objections.add(List.of(module, cause))) {
            notes.accept(file + " " + cause + ". The lines of such files are not quoted.\n  " + remedy);
        }
        return SourceFile.NONE;
    }

    /** A module that is gone, or newer than the run, may have been replaced since it was loaded. */
    private long builtMillis(String module) {
        if (!module.startsWith("/")) return startMillis;
        Path built = NativePaths.of(module);
        if (Files.isRegularFile(built)) return Math.min(startMillis, modifiedMillis(built));
        try (Stream<Path> classes = Files.walk(built)) {
            return classes.limit(MOST_CLASS_FILES)
                    .filter(file -> file.toString().endsWith(".class"))
                    .mapToLong(file -> Math.min(startMillis, modifiedMillis(file)))
                    .max()
                    .orElse(startMillis);
        } catch (IOException | UncheckedIOException e) {
            return startMillis;
        }
    }

    /** 0 if it is gone. */
    private static long modifiedMillis(Path file) {
        try {
            return Files.getLastModifiedTime(file).toMillis();
        } catch (IOException e) {
            return 0;
        }
    }
}
