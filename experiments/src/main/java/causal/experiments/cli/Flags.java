package causal.experiments.cli;

import causal.core.TerminalText;
import causal.core.UserError;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.UnmatchedArgumentException;

/** The table of settings as picocli sees it. */
final class Flags {
    static {
        // Picocli otherwise loads java.sql and java.time, and looks for Groovy, at every launch.
        System.setProperty("picocli.converters.excludes", "java.sql.*,java.time.*");
        System.setProperty("picocli.disable.closures", "true");
    }

    /** All that a first run needs. With the usage line, it fits a terminal of 80 columns and 24 rows. */
    private static final String OPENING = """
            Finds the code that is worth optimising, and what that would gain.
            Read the results with rocprof-sys-causal-report.

            Examples:
              rocprof-sys-causal -- ./app
                  Find what would shorten the program's run. Build it with -g.
              rocprof-sys-causal --progress handle -- ./server
                  Find what would raise the number of calls to handle() a second.
              rocprof-sys-causal --pid 4242 -d 30
                  Profile a running process for 30 seconds, and leave it running.

            Common options:
              --progress PLACE  Count a FUNCTION or FILE:LINE as one unit of work.
              --latency PLACE   Time each call of a FUNCTION.
              --pid PID         Profile a process that already runs.
              -d SECONDS        Show the findings after this long. The program runs on.
              -n N              Run the program N times, for surer figures.
              --reset           Forget the earlier runs, which otherwise add up.
            """;

    private Flags() {}

    static CommandSpec spec() {
        CommandSpec spec = newSpec(LauncherLine.NAME, "[OPTION...] -- COMMAND [ARGUMENT...]");
        spec.usageMessage()
                .description(OPENING.split("\n", -1))
                .optionListHeading("All options:%n")
                .footer(variablesWithoutFlags());
        // With attached values, a mistyped -Se would quietly be the scope "e".
        spec.parser().posixClusteredShortOptionsAllowed(false);
        for (Setting setting : Setting.values()) {
            if (setting.flags.isEmpty()) continue;
            OptionSpec.Builder option = option(setting.flags, setting.type, describe(setting));
            spec.addOption(option.usageHelp(setting == Setting.HELP)
                    .versionHelp(setting == Setting.VERSION)
                    .build());
        }
        return spec;
    }

    static Map<Setting, List<Value>> parse(List<String> words) {
        ParseResult result = parse(spec(), words, "--");
        var flags = new EnumMap<Setting, List<Value>>(Setting.class);
        for (Setting setting : Setting.values()) {
            if (setting.flags.isEmpty() || !result.hasMatchedOption(setting.longFlag())) continue;
            List<String> given = result.matchedOption(setting.longFlag()).stringValues();
            if (!setting.isRepeatable()) given = List.of(given.isEmpty() ? "" : given.get(given.size() - 1));
            flags.put(
                    setting,
                    given.stream()
                            .map(word -> new Value(word.isEmpty() ? setting.type.bare() : word, setting.longFlag()))
                            .toList());
        }
        return flags;
    }

    static CommandSpec newSpec(String name, String synopsis) {
        CommandSpec spec =
                CommandSpec.create().name(name).version(LauncherLine.version().strip());
        spec.usageMessage()
                .customSynopsis(name + " " + synopsis)
                .sortOptions(false)
                .longOptionsMaxWidth(28)
                .width(100);
        spec.parser()
                .expandAtFiles(false)
                .overwrittenOptionsAllowed(true)
                .unmatchedOptionsAllowedAsOptionParameters(false);
        return spec;
    }

    static OptionSpec.Builder option(List<String> names, Type type, String description) {
        OptionSpec.Builder option = OptionSpec.builder(names.toArray(String[]::new))
                .arity(type.arity())
                .description(description.replace("%", "%%"));
        if (type.arity().equals("0")) return option.type(boolean.class);
        option.paramLabel(type.label());
        if (!type.choices().isEmpty()) option.completionCandidates(type.choices());
        return type.arity().endsWith("*")
                ? option.type(List.class).auxiliaryTypes(String.class)
                : option.type(String.class);
    }

    static ParseResult parse(CommandSpec spec, List<String> words, String separator) {
        String seeHelp = "See " + spec.name() + " --help.";
        try {
            return new CommandLine(spec).parseArgs(words.toArray(String[]::new));
        } catch (UnmatchedArgumentException e) {
            String word = e.getUnmatched().isEmpty()
                    ? quotedIn(e, words)
                    : e.getUnmatched().get(0);
            if (!word.startsWith("-")) {
                throw new UserError(
                        Text.quoted(word) + " is not an option.",
                        "Put " + separator + " between the options and the command. " + seeHelp);
            }
            List<String> near = e.getSuggestions();
            throw new UserError(
                    "unknown option " + Text.quoted(word) + ".",
                    near.isEmpty() ? seeHelp : "Did you mean " + String.join(" or ", near) + "? " + seeHelp);
        } catch (ParameterException e) {
            throw new UserError(TerminalText.inert(e.getMessage() + "."), seeHelp);
        }
    }

    /** An unknown option among another's values is named only in the message. */
    private static String quotedIn(UnmatchedArgumentException e, List<String> words) {
        String message = String.valueOf(e.getMessage());
        return words.stream()
                .filter(word -> message.endsWith("'" + word + "'"))
                .findFirst()
                .orElse(message);
    }

    static String help(CommandSpec spec) {
        return new CommandLine(spec).getUsageMessage(CommandLine.Help.Ansi.OFF);
    }

    private static String describe(Setting setting) {
        boolean obvious = setting.standard.isEmpty() || setting.standard.equals("false");
        return setting.description
                + (obvious ? "" : " Default: " + setting.standard + ".")
                + (setting.variable.isEmpty() || setting.flags.isEmpty() ? "" : " [" + setting.variable + "]");
    }

    private static String[] variablesWithoutFlags() {
        var lines = new ArrayList<>(List.of(
                "",
                "A flag overrides the variable in brackets, which overrides a config file.",
                "These settings have no flag:",
                ""));
        for (Setting setting : Setting.values()) {
            if (!setting.flags.isEmpty()) continue;
            lines.add("  " + setting.variable + "=" + setting.type.label());
            // Picocli would wrap these lines without their indentation.
            for (String line : describe(setting)
                    .replaceAll("(.{1,90})(?: |$)", "$1\n")
                    .lines()
                    .toList()) {
                lines.add("      " + line.replace("%", "%%"));
            }
        }
        return lines.toArray(String[]::new);
    }
}
