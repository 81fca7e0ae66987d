package causal.experiments.code.jvm;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Stream;

/** Java code has no build id, so a build is known by the names, sizes and times of its jars and class files. */
final class ClassPaths {
    private static final int MOST_FILES = 50_000;

    private ClassPaths() {}

    /** Takes the agent's description of each JVM. */
    static String fingerprint(List<String> jvms) {
        SortedSet<String> stamps = new TreeSet<>();
        for (String jvm : jvms) {
            String[] fields = jvm.split("\n", -1);
            if (fields.length < 4) continue;
            var entries = new ArrayList<>(List.of(fields[1].split(":", -1)));
            if (!fields[2].isEmpty()) entries.addAll(List.of(fields[2].split(":", -1)));
            // The launcher can also run a source file.
            Stream.of(fields[3].split(" ", -1))
                    .filter(word -> word.endsWith(".java"))
                    .forEach(entries::add);
            for (String entry : entries) addStamps(fields[0], entry, stamps);
        }
        byte[] all = String.join("\n", stamps).getBytes(UTF_8);
        return UUID.nameUUIDFromBytes(all).toString().replace("-", "");
    }

    private static void addStamps(String folder, String entry, SortedSet<String> stamps) {
        try (Stream<Path> files = Files.walk(Path.of(folder).resolve(entry), FileVisitOption.FOLLOW_LINKS)) {
            files.limit(MOST_FILES)
                    .map(Path::toFile)
                    .filter(file -> file.getName().endsWith(".class")
                            || file.getName().endsWith(".jar")
                            || (file.getPath().endsWith(entry) && file.isFile()))
                    .forEach(file -> stamps.add(file.getName() + " " + file.length() + " " + file.lastModified()));
        } catch (IOException | UncheckedIOException | InvalidPathException e) {
            stamps.add(entry);
        }
    }
}
