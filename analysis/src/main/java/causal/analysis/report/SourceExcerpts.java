package causal.analysis.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import causal.core.LocationInfo;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/** The source around locations. A file is read only if it still says what the profile recorded of it. */
final class SourceExcerpts {
    private static final int LINES_AROUND = 5;
    private static final int LARGEST_FILE_BYTES = 16 << 20;
    private static final int LONGEST_LINE = 200;

    /**
     * Lines of one file by number.
     *
     * @param current they come from the file; otherwise they are the recorded ones alone
     */
    record Excerpt(boolean current, SortedMap<Integer, String> lines) {}

    private SourceExcerpts() {}

    /** The locations lie in the file, and each has recorded text. */
    static Excerpt of(String file, Collection<LocationInfo> locations) {
        List<String> lines = read(file);
        boolean current = locations.stream().allMatch(location -> matches(lines, location));
        SortedMap<Integer, String> excerpt = new TreeMap<>();
        for (LocationInfo location : locations) {
            if (!current) {
                excerpt.put(location.line(), location.sourceText());
                continue;
            }
            int last = Math.min(lines.size(), location.line() + LINES_AROUND);
            for (int line = Math.max(1, location.line() - LINES_AROUND); line <= last; line++) {
                excerpt.put(line, Screen.keepStart(lines.get(line - 1), LONGEST_LINE));
            }
        }
        return new Excerpt(current, excerpt);
    }

    /** The text of a very long line is recorded only in part. */
    private static boolean matches(List<String> lines, LocationInfo location) {
        if (location.line() > lines.size()) return false;
        String now = lines.get(location.line() - 1).strip();
        String then = location.sourceText().strip();
        int compared = LONGEST_LINE / 2;
        return now.equals(then) || (now.length() > LONGEST_LINE && now.regionMatches(0, then, 0, compared));
    }

    private static List<String> read(String file) {
        try {
            Path path = Path.of(file);
            long size = Files.isRegularFile(path) ? Files.size(path) : 0;
            // The files of /proc have no size, and reading some of them blocks.
            if (size == 0 || size > LARGEST_FILE_BYTES) return List.of();
            try (InputStream in = Files.newInputStream(path)) {
                return new String(in.readNBytes((int) size), UTF_8)
                        .replace("\uFEFF", "")
                        .lines()
                        .toList();
            }
        } catch (IOException | InvalidPathException e) {
            return List.of();
        }
    }
}
