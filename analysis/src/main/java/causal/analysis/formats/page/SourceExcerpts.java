package causal.analysis.formats.page;

import causal.analysis.formats.terminal.Screen;
import causal.core.LocationInfo;
import causal.core.NativePaths;
import causal.core.SourceFile;
import java.nio.charset.CharacterCodingException;
import java.nio.file.InvalidPathException;
import java.util.Collection;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/** The source around locations. A file is read only if it still says what the profile recorded of it. */
final class SourceExcerpts {
    private static final int LINES_AROUND = 5;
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
        SourceFile source = read(file);
        List<String> lines = source.lines();
        boolean current = locations.stream().allMatch(location -> matches(source, location));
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

    /** A journal without checksums has only each line to go by, and the text of a very long one only in part. */
    private static boolean matches(SourceFile source, LocationInfo location) {
        if (!location.sourceChecksum().isEmpty())
            return location.sourceChecksum().equals(source.checksum());
        String now = source.line(location.line()).strip();
        String then = location.sourceText().strip();
        int compared = LONGEST_LINE / 2;
        return now.equals(then) || (now.length() > LONGEST_LINE && now.regionMatches(0, then, 0, compared));
    }

    private static SourceFile read(String file) {
        try {
            return SourceFile.read(NativePaths.named(file));
        } catch (CharacterCodingException | InvalidPathException e) {
            return SourceFile.NONE;
        }
    }
}
