package causal.experiments.cli;

import causal.core.TerminalText;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;

/** One call of the launcher: its command line, environment and config files, turned into a list of runs. */
public final class Invocation {
    private static final int DEBUG_VERBOSITY = 2;
    private static final int NAMES_IN_A_NOTE = 8;

    private final List<String> notes = new ArrayList<>();
    private final Request request;
    private final Values values;
    private final @Nullable RunList runs;

    private Invocation(Request request, Map<String, String> environment, long launcherPid) {
        this.request = request;
        if (request.text().isPresent()) {
            // The help must appear even when a variable or a config file is broken.
            values = new Values(Map.of(), Map.of(), Map.of());
            runs = null;
            return;
        }
        Config config = Config.read(request.flags(), environment, notes);
        values = new Values(request.flags(), config.environment(), config.settings());
        values.validate();
        noteUnused(config);
        runs = request.command().isEmpty() ? null : new RunList(request, values, config, launcherPid, notes);
    }

    /**
     * Throws a UserError for anything that is wrong in the settings.
     *
     * @param argv the starter first. {@code --coz-run} next introduces the words of {@code coz run}.
     */
    public static Invocation parse(List<String> argv, Map<String, String> environment, long launcherPid) {
        List<String> words = argv.subList(Math.min(1, argv.size()), argv.size());
        Request request = words.indexOf("--coz-run") == 0
                ? CozLine.parse(words.subList(1, words.size()), environment)
                : LauncherLine.parse(words);
        return new Invocation(request, environment, launcherPid);
    }

    /** For man pages and shell completion. */
    public static CommandSpec spec() {
        return Flags.spec();
    }

    /** The help or the version, ending in a newline: print it on standard output and exit with status 0. */
    public Optional<String> textToPrint() {
        return request.text();
    }

    /** Warnings for standard error, each to follow the launcher's name. */
    public List<String> notes() {
        return List.copyOf(notes);
    }

    public boolean selfCheck() {
        return request.flags().containsKey(Setting.SELF_CHECK);
    }

    /** Below 0 is silent. */
    public int verbosity() {
        if (!values.fromFlag(Setting.LOG_LEVEL).isEmpty()) return logLevel();
        Setting verbose = overridden(Setting.VERBOSE, Setting.CAUSAL_VERBOSE);
        int level = values.isGiven(verbose) ? values.integer(verbose) : logLevel();
        return values.isOn(overridden(Setting.DEBUG, Setting.CAUSAL_DEBUG)) ? Math.max(level, DEBUG_VERBOSITY) : level;
    }

    public boolean monochrome() {
        if (values.isGiven(Setting.MONOCHROME)) return values.isOn(Setting.MONOCHROME);
        return Type.isTrue(values.variable("MONOCHROME"))
                || !values.variable("NO_COLOR").isEmpty();
    }

    /** The runs in order, repeats included; none without a command. Writes the files of {@code -g}. */
    public List<RunSettings> runs() {
        if (runs == null) return List.of();
        runs.writeGeneratedConfigs();
        return runs;
    }

    private Setting overridden(Setting general, Setting causal) {
        return values.fromFlag(general).isEmpty() && values.isGiven(causal) ? causal : general;
    }

    private int logLevel() {
        return switch (values.choice(Setting.LOG_LEVEL)) {
            case "trace" -> DEBUG_VERBOSITY + 1;
            case "debug" -> DEBUG_VERBOSITY;
            case "error", "critical", "off" -> -1;
            default -> 0;
        };
    }

    private void noteUnused(Config config) {
        var given = new TreeMap<String, String>();
        config.settings().forEach((name, value) -> given.put(name, value.text()));
        config.environment().forEach((name, value) -> {
            if (name.startsWith(Setting.PREFIX) || name.startsWith("OMNITRACE_")) given.put(name, value);
        });
        var withoutEffect = new ArrayList<String>();
        var unknown = new ArrayList<String>();
        given.forEach((name, value) -> {
            if (Setting.ofVariable(name).isPresent() || OtherSettings.isImplied(name, value)) return;
            if (Setting.ofKey(name).isPresent() && !config.environment().containsKey(name)) return;
            (OtherSettings.contains(name) ? withoutEffect : unknown).add(name);
        });
        if (request.form() == Request.Form.COZ
                && !values.variable("COZ_PRELOAD").isEmpty()) {
            withoutEffect.add("COZ_PRELOAD");
        }
        if (!withoutEffect.isEmpty()) {
            notes.add(some(withoutEffect) + (withoutEffect.size() == 1 ? " has" : " have") + " no effect here.");
        }
        for (String name : unknown.subList(0, Math.min(unknown.size(), NAMES_IN_A_NOTE))) {
            notes.add(TerminalText.inert(name) + " is not a setting, and has no effect. Did you mean "
                    + OtherSettings.nearest(name) + "?");
        }
    }

    private static String some(List<String> names) {
        int shown = Math.min(names.size(), NAMES_IN_A_NOTE);
        String list = TerminalText.inert(String.join(", ", names.subList(0, shown)));
        return shown == names.size() ? list : list + " and " + (names.size() - shown) + " more";
    }
}
