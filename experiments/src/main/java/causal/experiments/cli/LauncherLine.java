package causal.experiments.cli;

import causal.core.UserError;
import causal.experiments.system.ProcFiles;
import java.util.ArrayList;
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
        if (flags.containsKey(Setting.PID)) {
            if (!command.isEmpty() || flags.containsKey(Setting.JOIN)) {
                throw new UserError(
                        "--pid profiles a process that already runs, so it takes no command and no --join.",
                        "Drop either --pid or the rest.");
            }
            return new Request(
                    Request.Form.FULL, flags, commandOf(flags.get(Setting.PID).get(0)));
        }
        if (command.isEmpty() && !flags.containsKey(Setting.SELF_CHECK)) {
            throw new UserError(
                    "there is no command to run.",
                    "Put it after --, as in: " + NAME + " -- ./app. See " + NAME + " --help.");
        }
        return new Request(Request.Form.FULL, flags, command);
    }

    /** A server may have written anything over its first word, so the executable stands for that. */
    private static List<String> commandOf(Value pid) {
        if (!Setting.PID.type.valid().test(pid.text())) throw pid.invalid("Give " + Setting.PID.type.expected() + ".");
        String folder = "/proc/" + pid.text();
        if (!ProcFiles.status(Integer.parseInt(pid.text()), "Tgid").equals(pid.text()))
            throw new UserError("there is no process " + pid.text() + ".", "Look its id up with ps or pgrep.");
        String file = ProcFiles.link(folder + "/exe").replaceFirst(" \\(deleted\\)$", "");
        var words = new ArrayList<>(List.of(file.isEmpty() ? "process " + pid.text() : file));
        Text.split(ProcFiles.read(folder + "/cmdline"), "\0").stream().skip(1).forEach(words::add);
        return words;
    }

    static String version() {
        String version = LauncherLine.class.getPackage().getImplementationVersion();
        return NAME + " " + Objects.requireNonNullElse(version, "(not packaged)") + "\n";
    }
}
