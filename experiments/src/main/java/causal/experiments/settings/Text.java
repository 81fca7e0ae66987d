package causal.experiments.settings;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import causal.core.TerminalText;
import causal.core.UserError;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.StringTokenizer;

/** Arguments and variables arrive as bytes, one char each; settings are text. */
final class Text {
    private static final int LONGEST_QUOTE = 200;

    private Text() {}

    static String decode(String bytes) {
        return new String(bytes.getBytes(ISO_8859_1), UTF_8);
    }

    static List<String> decode(List<String> words) {
        return words.stream().map(Text::decode).toList();
    }

    static String encode(String text) {
        return new String(text.getBytes(UTF_8), ISO_8859_1);
    }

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
            return Path.of(text);
        } catch (InvalidPathException e) {
            throw new UserError(quoted(text) + " is not a valid path: " + e.getReason() + ".", "Choose another name.");
        }
    }
}
