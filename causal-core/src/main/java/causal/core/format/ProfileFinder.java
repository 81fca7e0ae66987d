package causal.core.format;

import causal.core.NativePaths;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Finds the profiles in folders. */
final class ProfileFinder {
    /** Reaches {@code causal} below an output path of two levels, a time folder and a prefix. */
    private static final int DEPTH = 5;

    /** Keeps a search from a home folder quick. */
    private static final int FOLDERS = 20_000;

    private static final List<String> EXTENSIONS = List.of(".jsonl", ".json", ".coz");

    private ProfileFinder() {}

    /** The profiles in the folder and its {@code causal}; failing that, those nearest below. */
    static List<Path> in(Path folder) {
        var found = new ArrayList<Path>();
        List<Path> level = List.of(folder);
        for (int depth = 0; depth < DEPTH && found.isEmpty(); depth++) {
            for (Path each : level) {
                found.addAll(directlyIn(each));
                found.addAll(directlyIn(each.resolve("causal")));
            }
            if (found.isEmpty()) level = subfolders(level);
        }
        return found;
    }

    /** The newest profile in the folder itself, or below it in a {@code causal} folder, with any prefix. */
    static Optional<Path> newest(Path folder) {
        var found = new ArrayList<>(directlyIn(folder));
        List<Path> level = List.of(folder);
        for (int depth = 0; depth < DEPTH; depth++) {
            level = subfolders(level);
            for (Path each : level) {
                if (each.toString().endsWith("causal")) found.addAll(directlyIn(each));
            }
        }
        return withoutRepeats(found).stream()
                .max(Comparator.<Path>comparingLong(ProfileFinder::modifiedMillis)
                        .thenComparing(file -> formatOf(file) == Format.JOURNAL));
    }

    /** Each file once, and no export whose source is there too: its experiments would count twice. */
    static List<Path> withoutRepeats(List<Path> files) {
        var distinct = new LinkedHashMap<String, Path>();
        for (Path file : files) distinct.putIfAbsent(realName(file), file);
        Set<String> hidden = new HashSet<>();
        distinct.forEach((name, file) -> {
            String stem = name.substring(0, Math.max(0, name.lastIndexOf('.')));
            if (name.endsWith(".jsonl") && formatOf(file) == Format.JOURNAL) {
                hidden.addAll(List.of(stem + ".json", stem + ".coz"));
            } else if (name.endsWith(".json") && formatOf(file) == Format.AMD_JSON) {
                hidden.add(stem + ".coz");
            }
        });
        distinct.keySet().removeAll(hidden);
        return List.copyOf(distinct.values());
    }

    private static List<Path> directlyIn(Path folder) {
        return entries(folder).stream()
                .filter(file -> EXTENSIONS.stream().anyMatch(file.toString()::endsWith))
                .filter(file -> formatOf(file).isProfile())
                .toList();
    }

    private static List<Path> subfolders(List<Path> folders) {
        return folders.stream()
                .flatMap(folder -> entries(folder).stream())
                .filter(Files::isDirectory)
                .limit(FOLDERS / DEPTH)
                .toList();
    }

    private static List<Path> entries(Path folder) {
        var entries = new ArrayList<Path>();
        try (DirectoryStream<Path> stream = Files.newDirectoryStream(folder)) {
            for (Path entry : stream) {
                if (!entry.getFileName().toString().startsWith(".")) entries.add(entry);
            }
        } catch (IOException | DirectoryIteratorException e) {
            return List.of();
        }
        entries.sort(Comparator.naturalOrder());
        return entries;
    }

    /** Never opens a pipe, which would block or lose its first bytes. */
    private static Format formatOf(Path file) {
        try {
            return Files.isRegularFile(file) ? Format.of(file) : Format.OTHER;
        } catch (IOException e) {
            return Format.OTHER;
        }
    }

    private static long modifiedMillis(Path file) {
        try {
            return Files.getLastModifiedTime(file).toMillis();
        } catch (IOException e) {
            return 0;
        }
    }

    private static String realName(Path file) {
        try {
            return NativePaths.text(file.toRealPath());
        } catch (IOException e) {
            return NativePaths.text(file);
        }
    }
}
