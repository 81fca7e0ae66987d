package causal.experiments.cli;

import causal.core.UserError;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Splits the words after {@code rocprof-sys-causal} into flags and the command. */
final class LauncherLine {
    static final String NAME = "rocprof-sys-causal";

    private LauncherLine() {}

    static Request parse(List<String> words) {
        int separator = words.indexOf("--");
        List<String> options = separator < 0 ? words : words.subList(0, separator);
        List<String> command = separator < 0 ? List.of() : List.copyOf(words.subList(separator + 1, words.size()));
        for (String word : options) {
            if (Setting.HELP.flags.contains(word)) return Request.toPrint(Flags.help(Flags.spec()));
            if (Setting.VERSION.flags.contains(word)) return Request.toPrint(version());
        }
        if (separator < 0 && !words.isEmpty() && !words.get(0).startsWith("-")) {
            return new Request(Request.Form.BARE, Map.of(), List.copyOf(words));
        }
        // Loading picocli takes longer than all the rest, and the commonest line has no flag.
        Map<Setting, List<Value>> flags = options.isEmpty() ? Map.of() : Flags.parse(options);
        if (command.isEmpty() && !flags.containsKey(Setting.SELF_CHECK)) {
            throw new UserError(
                    "there is no command to run.",
                    "Put it after --, as in: " + NAME + " -- ./app. See " + NAME + " --help.");
        }
        return new Request(Request.Form.FULL, flags, command);
    }

    static String version() {
        String version = LauncherLine.class.getPackage().getImplementationVersion();
        return NAME + " " + Objects.requireNonNullElse(version, "(not packaged)") + "\n";
    }
}
