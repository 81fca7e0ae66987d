package causal.core;

/** Keeps users' text from steering a terminal. */
public final class TerminalText {
    private TerminalText() {}

    /** The text on one line, with tabs as spaces and other control and direction characters replaced. */
    public static String inert(String text) {
        return NativeText.legible(text)
                .replace('\t', ' ')
                .replaceAll("[\\p{Cc}\\u2028-\\u202E\\u2066-\\u2069]", "\uFFFD");
    }
}
