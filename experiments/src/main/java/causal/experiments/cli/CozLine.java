package causal.experiments.cli;

import causal.core.UserError;
import causal.core.format.FileErrors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParseResult;

/** Translates the words after {@code coz run}, and the {@code COZ_*} variables, into the launcher's flags. */
final class CozLine {
    private static final String SYSTEM_SOURCES = "^/usr/(include|lib|lib64|local/include)/.*";

    /** Coz's flags. A flag overrides its variable. */
    @SuppressWarnings("ImmutableEnumChecker") // a Type holds only constant text and a pure function
    enum Option {
        BINARY_SCOPE(
                "-b --binary-scope",
                "COZ_BINARY_SCOPE",
                Type.text("PATTERN"),
                "Profile the executables and libraries whose whole path matches; % is a wildcard and MAIN the program. Repeatable."),
        SOURCE_SCOPE(
                "-s --source-scope",
                "COZ_SOURCE_SCOPE",
                Type.text("PATTERN"),
                "Profile the source files whose whole path matches; % is a wildcard. Repeatable."),
        PROGRESS(
                "-p --progress",
                "COZ_PROGRESS_POINTS",
                Type.text("FILE:LINE"),
                "Count visits to this line as progress. Repeatable."),
        OUTPUT(
                "-o --output",
                "COZ_OUTPUT",
                Type.text("FILE"),
                "Append the profile to this file. Default: profile.jsonl, or profile.coz for text."),
        LEGACY_FORMAT(
                "--legacy-format",
                "COZ_OUTPUT_FORMAT",
                Type.ACTION,
                "Write tab-separated text, as a name that ends in .coz does too. The variable is legacy or json."),
        END_TO_END("--end-to-end", "COZ_END_TO_END", Type.ACTION, "Make the whole run one experiment."),
        FIXED_LINE(
                "--fixed-line",
                "COZ_FIXED_LINE",
                Type.text("FILE:LINE"),
                "Speed up only this line; the file matches by its ending."),
        FIXED_SPEEDUP(
                "--fixed-speedup", "COZ_FIXED_SPEEDUP", Type.text("PERCENT"), "Try only this speedup, from 0 to 100."),
        VERBOSE("-v --verbose", "COZ_VERBOSE", Type.ACTION, "Say more on standard error."),
        HELP("-h --help", "", Type.ACTION, "Print this help and exit.");

        final List<String> flags;
        final String variable;
        final Type type;
        final String description;

        Option(String flags, String variable, Type type, String description) {
            this.flags = Text.split(flags, " ");
            this.variable = variable;
            this.type = type;
            this.description = description;
        }
    }

    private final Map<Setting, List<Value>> flags = new EnumMap<>(Setting.class);
    private final ParseResult parsed;
    private final Map<String, String> environment;

    private CozLine(ParseResult parsed, Map<String, String> environment) {
        this.parsed = parsed;
        this.environment = environment;
    }

    static Request parse(List<String> words, Map<String, String> environment) {
        int separator = words.indexOf("---");
        List<String> options = separator < 0 ? words : words.subList(0, separator);
        var line = new CozLine(Flags.parse(spec(), options, "---"), environment);
        if (line.isOn(Option.HELP)) return Request.toPrint(Flags.help(spec()));
        if (separator < 0 || separator == words.size() - 1) {
            throw new UserError("there is no command to run.", "Put it after ---, as in: coz run --- ./app");
        }
        return line.request(List.copyOf(words.subList(separator + 1, words.size())));
    }

    private static CommandSpec spec() {
        CommandSpec spec = Flags.newSpec("coz run", "[OPTION...] --- COMMAND [ARGUMENT...]");
        spec.usageMessage().description("Runs a program under rocprof-sys-causal, with Coz's options.", "");
        spec.parser().abbreviatedOptionsAllowed(true).toggleBooleanFlags(false);
        for (Option option : Option.values()) {
            spec.addOption(
                    Flags.option(option.flags, option.type, option.description).build());
        }
        return spec;
    }

    private Request request(List<String> command) {
        put(Setting.MODE, "line", "coz run");
        put(Setting.EXCLUDE_DEFAULTS, "false", "coz run");
        if (isOn(Option.END_TO_END)) put(Setting.END_TO_END, "true", "--end-to-end");
        if (isOn(Option.VERBOSE)) put(Setting.VERBOSE, "1", "--verbose");
        flags.put(Setting.PROGRESS, all(Option.PROGRESS));
        scope(Option.BINARY_SCOPE, "MAIN", Setting.BINARY_SCOPE);
        scope(Option.SOURCE_SCOPE, "%", Setting.SOURCE_SCOPE);
        if (isSet("COZ_FILTER_SYSTEM")) put(Setting.SOURCE_EXCLUDE, SYSTEM_SOURCES, "COZ_FILTER_SYSTEM");
        last(Option.FIXED_LINE).ifPresent(this::fixLine);
        last(Option.FIXED_SPEEDUP).ifPresent(this::fixSpeedup);
        Optional<String> output = last(Option.OUTPUT).map(Value::text);
        boolean jsonLines = isJsonLines(output.orElse(""));
        String file = output.orElse(jsonLines ? "profile.jsonl" : "profile.coz");
        return new Request(Request.Form.COZ, flags, command, Optional.empty(), Optional.of(writable(file)), jsonLines);
    }

    /** The profile is written after the run, which is too late to find that it cannot be. */
    private static Path writable(String file) {
        Path path = Text.path(file);
        Path folder = path.toAbsolutePath().resolveSibling(".");
        try {
            if (Files.isDirectory(path)) throw new IOException("it is a folder");
            FileErrors.checkWritable(Files.exists(path) ? path : folder);
        } catch (IOException e) {
            throw new UserError(
                    "cannot write the profile to " + Text.quoted(file) + ": " + FileErrors.reason(e) + ".",
                    "Give -o a file in a folder that exists and that you can write to.");
        }
        return path;
    }

    private boolean isJsonLines(String output) {
        if (hasFlag(Option.LEGACY_FORMAT)) return false;
        String variable = Option.LEGACY_FORMAT.variable;
        String format = environment.getOrDefault(variable, "");
        return switch (Type.word(format)) {
            case "" -> !output.endsWith(".coz");
            case "json" -> true;
            case "legacy" -> false;
            default -> throw new Value(format, variable).invalid("Give json or legacy.");
        };
    }

    private void scope(Option option, String standard, Setting setting) {
        List<Value> patterns = all(option);
        if (patterns.stream().allMatch(pattern -> pattern.text().equals(standard))) return;
        String ending = setting == Setting.BINARY_SCOPE ? "$" : "";
        var regexes = new ArrayList<String>();
        for (Value pattern : patterns) {
            boolean program = setting == Setting.BINARY_SCOPE && pattern.text().equals("MAIN");
            regexes.add(program ? "%MAIN%" : "^" + wildcards(pattern.text()) + ending);
        }
        put(setting, String.join("\t", regexes), patterns.get(0).origin());
    }

    private static String wildcards(String pattern) {
        return Stream.of(pattern.split("%", -1)).map(Scopes::literal).collect(Collectors.joining(".*"));
    }

    private void fixLine(Value line) {
        if (!line.text().matches(".+:\\d+")) throw line.invalid("Give FILE:LINE, such as main.c:42.");
        put(Setting.SOURCE_SCOPE, Scopes.literal(line.text()), line.origin());
    }

    private void fixSpeedup(Value speedup) {
        if (!speedup.text().strip().matches("\\d+")) throw speedup.invalid("Give a whole number from 0 to 100.");
        put(Setting.SPEEDUPS, speedup.text(), speedup.origin());
    }

    private void put(Setting setting, String text, String origin) {
        flags.put(setting, List.of(new Value(text, origin)));
    }

    private List<Value> all(Option option) {
        String flag = option.flags.get(option.flags.size() - 1);
        List<String> words = hasFlag(option)
                ? parsed.matchedOption(flag).stringValues()
                : Text.split(environment.getOrDefault(option.variable, ""), "\t");
        return words.stream()
                .map(word -> new Value(word, hasFlag(option) ? flag : option.variable))
                .toList();
    }

    private Optional<Value> last(Option option) {
        return all(option).stream()
                .reduce((earlier, later) -> later)
                .filter(value -> !value.text().isEmpty());
    }

    private boolean hasFlag(Option option) {
        return parsed.hasMatchedOption(option.flags.get(0));
    }

    private boolean isOn(Option option) {
        return hasFlag(option) || isSet(option.variable);
    }

    private boolean isSet(String variable) {
        return Type.isTrue(environment.getOrDefault(variable, ""));
    }
}
