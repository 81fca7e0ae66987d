package causal.experiments.cli;

import causal.core.NativePaths;
import causal.core.TerminalText;
import causal.core.UserError;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.StringTokenizer;

/** Quotes and splits what the user wrote, and finds the files that it names. */
final class Text {
    private static final int LONGEST_QUOTE = 200;

    private Text() {}

    /** The user's text, fit for a message. */
    static String quoted(String text) {
        String start = text.length() > LONGEST_QUOTE ? text.substring(0, LONGEST_QUOTE) + "..." : text;
        return "'" + TerminalText.inert(start) + "'";
    }

    /** The parts between any of the separators that are not blank. */
    static List<String> split(String text, String separators) {
        var parts = new ArrayList<String>();
        for (var tokens = new StringTokenizer(text, separators); tokens.hasMoreTokens(); ) {
            String part = tokens.nextToken();
            if (!part.isBlank()) parts.add(part);
        }
        return parts;
    }

    static Path path(String text) {
        try {
            return NativePaths.named(text);
        } catch (InvalidPathException e) {
            throw new UserError(quoted(text) + " is not a valid path: " + e.getReason() + ".", "Choose another name.");
        }
    }
}
