package causal.experiments.cli;

import static causal.experiments.cli.Type.ACTION;
import static causal.experiments.cli.Type.BOOLEAN;
import static causal.experiments.cli.Type.INTEGER;
import static causal.experiments.cli.Type.SECONDS;
import static causal.experiments.cli.Type.choice;
import static causal.experiments.cli.Type.text;
import static causal.experiments.cli.Type.words;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The one table of settings. Parsing, validation, the help and docs/settings.md all come from it. */
@SuppressWarnings("ImmutableEnumChecker") // a Type holds only constant text and a pure function
enum Setting {
    // NAME(flags, variable without its prefix, type, default, description)
    MODE(
            "-m --mode",
            "CAUSAL_MODE",
            choice("line", "function", "func"),
            "line",
            "Speed up one source line at a time, or one function."),
    BACKEND(
            "-b --backend",
            "CAUSAL_BACKEND",
            choice("auto", "perf", "timer"),
            "auto",
            "How to sample: auto uses perf where it works, and CPU timers elsewhere."),
    PROGRESS(
            "--progress",
            "",
            text("PLACE"),
            "",
            "Count visits to a FUNCTION or FILE:LINE as progress, with no edit. Repeatable."),
    LATENCY(
            "--latency",
            "",
            text("PLACE"),
            "",
            "Time a FUNCTION from entry to return, or the way from BEGIN,END. Repeatable."),
    PID(
            "--pid",
            "",
            Type.PROCESS,
            "",
            "Profile a running process and its children, until -d or Ctrl-C. Takes no command."),
    JOIN("--join", "", Type.NAME, "", "Profile this command and your others with the same NAME as one program."),
    MAX_SLOWDOWN(
            "--max-slowdown",
            "CAUSAL_MAX_SLOWDOWN",
            Type.PERCENT,
            "",
            "Space and size the experiments so that the program loses at most this much speed. With --pid it is 10."),
    END_TO_END(
            "-e --end-to-end",
            "CAUSAL_END_TO_END",
            BOOLEAN,
            "false",
            "Make the whole run one experiment, which needs no progress point. Each speedup is then a run of its own."),
    WAIT(
            "-w --wait",
            "CAUSAL_DELAY",
            SECONDS,
            "0",
            "Wait this long after the first progress point (with -e, after the start) before experimenting."),
    DURATION(
            "-d --duration",
            "CAUSAL_DURATION",
            SECONDS,
            "0",
            "Stop experimenting after this long, and show the findings; 0 or less is no limit. The program runs on."),
    ITERATIONS("-n --iterations", "", INTEGER, "1", "Repeat the whole list of runs."),
    UNTIL_CONFIDENT(
            "--until-confident",
            "",
            BOOLEAN,
            "false",
            "Stop experimenting, and repeating, once the leading locations are settled."),
    SPEEDUPS(
            "-s --speedups",
            "CAUSAL_FIXED_SPEEDUP",
            words("GROUP", "1..*"),
            "",
            "Try only these speedups, in percent: N, A-B or A-B:STEP, separated by commas. Each word is a run."),
    FUNCTION_SCOPE(
            "-F --function-scope",
            "CAUSAL_FUNCTION_SCOPE",
            words("REGEX", "0..*"),
            "",
            "Profile only functions whose demangled name matches. Each word is a run."),
    SOURCE_SCOPE(
            "-S --source-scope",
            "CAUSAL_SOURCE_SCOPE",
            words("REGEX", "0..*"),
            "",
            "Profile only code whose FILE or FILE:LINE ends in a match. Each word is a run."),
    BINARY_SCOPE(
            "-B --binary-scope",
            "CAUSAL_BINARY_SCOPE",
            words("REGEX", "0..*"),
            "",
            "Profile the executables and libraries whose path matches; %MAIN% is the program. Each word is a run."),
    FUNCTION_EXCLUDE(
            "-FE --function-exclude",
            "CAUSAL_FUNCTION_EXCLUDE",
            words("REGEX", "0..*"),
            "",
            "Leave out functions that match. Each word is a run."),
    SOURCE_EXCLUDE(
            "-SE --source-exclude",
            "CAUSAL_SOURCE_EXCLUDE",
            words("REGEX", "0..*"),
            "",
            "Leave out files or lines that match. Each word is a run."),
    BINARY_EXCLUDE(
            "-BE --binary-exclude",
            "CAUSAL_BINARY_EXCLUDE",
            words("REGEX", "0..*"),
            "",
            "Leave out executables and libraries that match. Each word is a run."),
    OUTPUT_NAME(
            "-o --output-name",
            "CAUSAL_FILE",
            text("NAME"),
            "experiments",
            "Name of the output files, without their extension."),
    RESET(
            "-r --reset",
            "CAUSAL_FILE_RESET",
            BOOLEAN,
            "false",
            "Remove the earlier results of that name before the first run. Otherwise results accumulate."),
    RECORD_COMMAND(
            "--record-command",
            "CAUSAL_RECORD_COMMAND",
            BOOLEAN,
            "false",
            "Record and show the program's arguments, which may hold secrets."),
    LAUNCHER(
            "-l --launcher",
            "",
            text("REGEX"),
            "",
            "Pick out the program in a command that starts with a launcher, such as mpirun."),
    CONFIG_FILE(
            "-c --config",
            "CONFIG_FILE",
            words("FILE", "0..*"),
            "",
            "Read settings from these files, in place of ~/.rocprof-sys.cfg and ~/.rocprof-sys.json."),
    GENERATE_CONFIGS(
            "-g --generate-configs",
            "",
            text("FOLDER").optional("rocprof-sys-causal-config"),
            "",
            "Also write each run's settings to FOLDER/causal-N.cfg; the folder defaults to rocprof-sys-causal-config."),
    NO_DEFAULTS(
            "--no-defaults",
            "",
            BOOLEAN,
            "false",
            "Leave ROCPROFSYS_TIME_OUTPUT and ROCPROFSYS_USE_PID on unless they are set."),
    VERBOSE("-v --verbose", "VERBOSE", INTEGER, "0", "How much to say on standard error; below 0 is silent."),
    LOG_LEVEL(
            "--log-level",
            "LOG_LEVEL",
            choice("trace", "debug", "info", "warn", "error", "critical", "off").optional("info"),
            "",
            "Another way to set the verbosity: trace is 3, debug 2, info and warn 0, the others -1."),
    DEBUG("--debug", "DEBUG", BOOLEAN, "false", "Raise the verbosity to 2."),
    MONOCHROME("--monochrome", "MONOCHROME", BOOLEAN, "false", "Use no colour. NO_COLOR and MONOCHROME do the same."),
    SELF_CHECK(
            "--self-check",
            "",
            ACTION,
            "",
            "Measure whether predictions can be trusted on this machine. Takes no command."),
    HELP("-h -? --help", "", ACTION, "", "Print this help and exit."),
    VERSION("--version", "", ACTION, "", "Print the version and exit."),

    OUTPUT_PATH(
            "", "OUTPUT_PATH", text("FOLDER"), "rocprofsys-%tag%-output", "The output folder. May hold placeholders."),
    OUTPUT_PREFIX(
            "",
            "OUTPUT_PREFIX",
            text("TEXT"),
            "",
            "Goes before causal/ in the output folder. May hold placeholders and /."),
    TIME_OUTPUT(
            "", "TIME_OUTPUT", BOOLEAN, "false", "Put the results in a subfolder named for the time of the launch."),
    TIME_FORMAT("", "TIME_FORMAT", text("FORMAT"), "%F_%H.%M", "That subfolder's name, as for strftime."),
    USE_PID("", "USE_PID", BOOLEAN, "false", "Add the launcher's process id to the names of the output files."),
    ENABLED("", "ENABLED", BOOLEAN, "true", "When off, the program runs without being profiled."),
    RANDOM_SEED("", "CAUSAL_RANDOM_SEED", Type.SEED, "0", "Seeds the random choices; 0 picks a seed."),
    SPEEDUP_DIVISIONS(
            "",
            "CAUSAL_SPEEDUP_DIVISIONS",
            INTEGER,
            "",
            "Without -s, draw speedups evenly from the multiples of this step, with one baseline for every four."),
    EXCLUDE_DEFAULTS(
            "",
            "CAUSAL_FUNCTION_EXCLUDE_DEFAULTS",
            BOOLEAN,
            "true",
            "Leave out functions whose names belong to the language's implementation."),
    USE_KOKKOS("", "USE_KOKKOSP", BOOLEAN, "true", "Allow automatic progress points from Kokkos."),
    USE_OPENMP("", "USE_OMPT", BOOLEAN, "true", "Allow automatic progress points from OpenMP."),
    USE_MPI("", "USE_MPIP", BOOLEAN, "true", "Allow automatic progress points from MPI."),
    USE_ROCTX("", "USE_ROCTX", BOOLEAN, "true", "Allow automatic progress points from ROCTx."),
    USE_RCCL("", "USE_RCCLP", BOOLEAN, "true", "Allow automatic progress points from RCCL."),
    USE_REQUESTS(
            "", "CAUSAL_USE_REQUESTS", BOOLEAN, "true", "Allow automatic progress points from requests on sockets."),
    ROCM_DOMAINS(
            "",
            "ROCM_DOMAINS",
            text("LIST"),
            "marker_api",
            "A list without marker_api turns ROCTx points off, unless ROCPROFSYS_USE_ROCTX is set."),
    SUPPRESS_CONFIG("", "SUPPRESS_CONFIG", BOOLEAN, "false", "Read no config file."),
    STRICT_CONFIG("", "STRICT_CONFIG", BOOLEAN, "true", "Refuse a config file that holds an unknown name."),
    CAUSAL_VERBOSE("", "CAUSAL_VERBOSE", INTEGER, "", "Overrides ROCPROFSYS_VERBOSE."),
    CAUSAL_DEBUG("", "CAUSAL_DEBUG", BOOLEAN, "", "Overrides ROCPROFSYS_DEBUG.");

    static final String PREFIX = "ROCPROFSYS_";

    /** Flags whose words each make a run, from the outermost loop to the innermost. */
    static final List<Setting> GROUPS = List.of(
            SPEEDUPS, FUNCTION_SCOPE, SOURCE_SCOPE, BINARY_SCOPE, FUNCTION_EXCLUDE, SOURCE_EXCLUDE, BINARY_EXCLUDE);

    final List<String> flags;
    /** Empty for a flag that has no variable. */
    final String variable;

    final Type type;
    final String standard;
    final String description;

    Setting(String flags, String variable, Type type, String standard, String description) {
        this.flags = Text.split(flags, " ");
        this.variable = variable.isEmpty() ? "" : "ROCPROFSYS_" + variable;
        this.type = type;
        this.standard = standard;
        this.description = description;
    }

    static Optional<Setting> ofVariable(String name) {
        for (Setting setting : values()) {
            if (!name.isEmpty() && setting.variable.equals(name)) return Optional.of(setting);
        }
        return Optional.empty();
    }

    static Optional<Setting> ofKey(String name) {
        return Stream.of(values())
                .filter(setting -> !name.isEmpty() && setting.key().equals(name))
                .findFirst();
    }

    /** Its name in a config file, if it can stand in one. A flag that shapes a run has one even without a variable. */
    String key() {
        return switch (this) {
            case PROGRESS, LATENCY, UNTIL_CONFIDENT, LAUNCHER, NO_DEFAULTS -> PREFIX + "CAUSAL_" + name();
            default -> variable;
        };
    }

    boolean isListOfPlaces() {
        return this == PROGRESS || this == LATENCY;
    }

    String longFlag() {
        return flags.get(flags.size() - 1);
    }

    /** Whether every word counts, rather than the last. */
    boolean isRepeatable() {
        return isListOfPlaces() || type.arity().endsWith("*");
    }
}
