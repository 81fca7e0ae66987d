package causal.analysis.formats.terminal;

import causal.core.TerminalText;
import java.util.ArrayList;
import java.util.List;

/** Text for a terminal of 80 columns. Whatever goes in is made inert and made to fit. */
public final class Screen {
    static final int COLUMNS = 80;
    private static final String ELLIPSIS = "…";

    /** Select Graphic Rendition codes. */
    enum Style {
        PLAIN(0),
        BOLD(1),
        DIM(2),
        RED(31),
        GREEN(32),
        YELLOW(33),
        CYAN(36);

        private final int code;

        Style(int code) {
            this.code = code;
        }
    }

    private final boolean colour;
    private final StringBuilder text = new StringBuilder();
    private int column;
    private int pendingSpaces;

    public Screen(boolean colour) {
        this.colour = colour;
    }

    /** Appends as much as fits before the given column. */
    Screen put(String words, Style style, int limit) {
        String fitted = keepStart(TerminalText.inert(words), limit - column);
        if (fitted.isEmpty()) return this;
        text.append(" ".repeat(pendingSpaces));
        text.append(colour && style != Style.PLAIN ? "\u001B[" + style.code + "m" + fitted + "\u001B[0m" : fitted);
        pendingSpaces = 0;
        column += width(fitted);
        return this;
    }

    Screen put(String words, Style style) {
        return put(words, style, COLUMNS);
    }

    /** Appends words that end at the given column. */
    Screen putRight(String words, Style style, int end) {
        return moveTo(Math.max(end - width(words), column == 0 ? 0 : column + 1))
                .put(words, style);
    }

    Screen moveTo(int target) {
        pendingSpaces += Math.max(0, target - column);
        column = Math.max(column, target);
        return this;
    }

    public Screen endLine() {
        text.append('\n');
        column = 0;
        pendingSpaces = 0;
        return this;
    }

    /** Wraps the words between the present column and the edge, and ends the line. */
    Screen paragraph(String words, Style style) {
        int indent = column;
        for (String line : wrap(TerminalText.inert(words.replaceAll("\\s*\\n\\s*", " ")), COLUMNS - indent)) {
            moveTo(indent).put(line, style).endLine();
        }
        return this;
    }

    @Override
    public String toString() {
        return text.toString();
    }

    static List<String> wrap(String words, int room) {
        List<String> lines = new ArrayList<>();
        String rest = words.strip();
        for (int end = fitting(rest, room); end < rest.length(); end = fitting(rest, room)) {
            int space = rest.lastIndexOf(' ', end);
            // A number stays with its percent sign.
            if (rest.startsWith(" %", space)) space = rest.lastIndexOf(' ', space - 1);
            int cut = space > 0 ? space : end;
            lines.add(rest.substring(0, cut).stripTrailing());
            rest = rest.substring(cut).stripLeading();
        }
        lines.add(rest);
        return lines;
    }

    public static String keepStart(String words, int room) {
        if (room <= 0) return "";
        return width(words) <= room ? words : words.substring(0, fitting(words, room - 1)) + ELLIPSIS;
    }

    public static int width(String words) {
        return words.codePoints().map(Screen::width).sum();
    }

    /** How many chars from the start fill at most so many columns. */
    private static int fitting(String words, int room) {
        int end = 0;
        int used = 0;
        while (end < words.length()) {
            int character = words.codePointAt(end);
            used += width(character);
            if (used > room) break;
            end += Character.charCount(character);
        }
        return end;
    }

    /** Errs on the wide side: East Asian scripts, full-width forms and emoji take two columns. */
    private static int width(int character) {
        boolean wide = (character >= 0x1100 && character <= 0x115F)
                || (character >= 0x2E80 && character <= 0xFAFF)
                || (character >= 0xFE30 && character <= 0xFFE6)
                || character >= 0x1F000;
        return wide ? 2 : 1;
    }
}
