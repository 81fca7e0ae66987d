package causal.experiments.launch;

import causal.core.NativePaths;
import causal.core.UserError;
import causal.experiments.cli.RunSettings;
import causal.experiments.code.elf.ScopeRules;
import causal.shim.Layout;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** How the ranks of a parallel job come to run under the profiler. */
public final class Ranks {
    /** job_layout.h and starter.h explain these three. */
    public static final String EVERY_RANK = "ROCPROFSYS_CAUSAL_EVERY_RANK";

    private static final String HOST = "ROCPROFSYS_CAUSAL_HOST";
    private static final String INNER = "ROCPROFSYS_CAUSAL_INNER";

    private static final Set<String> LAUNCHERS =
            Set.of("mpirun", "mpiexec", "orterun", "prterun", "srun", "jsrun", "aprun", "ibrun");
    private static final String OUTPUT_FOLDER = "causal";

    private Ranks() {}

    /** The environment without the variables that only the starter and the shim read. */
    public static Map<String, String> settingsIn(Map<String, String> environment) {
        var settings = new HashMap<>(environment);
        settings.keySet()
                .removeAll(Set.of(EVERY_RANK, HOST, Layout.SHARED_MEMORY_VARIABLE, Layout.FORBIDDEN_CALLS_VARIABLE));
        return settings;
    }

    /** A launcher waits all the time and is no part of the job, so no experiment should go to it. */
    public static ScopeRules scopeWithoutLauncher(RunSettings settings) {
        ScopeRules rules = settings.scope();
        if (!hasLauncher(settings)) return rules;
        var excluded = new ArrayList<>(rules.binaryExclude());
        excluded.add("/(" + String.join("|", LAUNCHERS)
                + "|hydra_pmi_proxy|orted|prted?|env|rocprof-sys-causal)(\\.[a-z]+)?$");
        return new ScopeRules(
                rules.binaryScope(),
                excluded,
                rules.sourceScope(),
                rules.sourceExclude(),
                rules.functionScope(),
                rules.functionExclude(),
                rules.defaultExcludes());
    }

    public static boolean hasLauncher(RunSettings settings) {
        return settings.command().stream().anyMatch(Ranks::isLauncher);
    }

    public static void requireOneRun(Starter starter, int runs) {
        if (runs > 1 && starter.standing() != Starter.Standing.ALONE) {
            throw new UserError(
                    "these options ask for " + runs + " runs, but a launcher starts its ranks only once.",
                    "Put the profiler first, as in: rocprof-sys-causal OPTIONS -l app -- mpirun -np 2 ./app.");
        }
    }

    /**
     * Under {@code -l}, the command with a starter before the program, for the hosts that this driver cannot reach.
     * Empty unless a parallel launcher runs that one program.
     */
    public static Optional<List<String>> withInnerStarter(RunSettings settings, Map<String, String> environment) {
        List<String> command = settings.command();
        String program = settings.programName();
        if (!settings.enabled() || baseName(command.get(0)).equals(program)) return Optional.empty();
        List<Integer> named = IntStream.range(1, command.size())
                .filter(at -> !command.get(at).startsWith("-")
                        && baseName(command.get(at)).equals(program))
                .boxed()
                .toList();
        int at = named.stream()
                .filter(each -> Executable.find(command.get(each), environment).isPresent())
                .findFirst()
                .orElse(named.size() == 1 ? named.get(0) : 0);
        String starter =
                textOf(Preload.installed("../../bin/rocprof-sys-causal").normalize());
        boolean isParallel = command.subList(0, at).stream().anyMatch(Ranks::isLauncher);
        boolean hasOtherPrograms = command.contains(":") || command.contains("--multi-prog");
        if (!isParallel || hasOtherPrograms || starter.contains("=")) return Optional.empty();

        // Open MPI passes no variable on to other hosts unless it is asked to.
        var words = new ArrayList<>(command.subList(0, at));
        words.add("env");
        innerVariables(settings, environment).forEach((name, value) -> words.add(name + "=" + value));
        words.addAll(List.of(starter, "--"));
        words.addAll(command.subList(at, command.size()));
        return Optional.of(words);
    }

    private static Map<String, String> innerVariables(RunSettings settings, Map<String, String> environment) {
        var variables = new TreeMap<>(settingsIn(environment));
        variables.keySet().removeAll(settings.unset());
        variables.putAll(settings.environment());
        variables.keySet().removeIf(name -> !name.startsWith("ROCPROFSYS_"));

        // The output's name is settled here, since its placeholders would come out differently on each host.
        Path journal = settings.output()
                .folder()
                .toAbsolutePath()
                .resolve(NativePaths.of(settings.output().name()));
        Path folder = settings.output().folder().toAbsolutePath();
        while (folder.getParent() != null && !folder.toString().endsWith(OUTPUT_FOLDER)) folder = folder.getParent();
        variables.put("ROCPROFSYS_OUTPUT_PATH", textOf(folder.getParent()));
        variables.put("ROCPROFSYS_OUTPUT_PREFIX", textOf(folder.getFileName()).replaceFirst(OUTPUT_FOLDER + "$", ""));
        variables.put("ROCPROFSYS_CAUSAL_FILE", textOf(folder.relativize(journal)));
        for (String name : List.of("TIME_OUTPUT", "USE_PID", "CAUSAL_FILE_RESET"))
            variables.put("ROCPROFSYS_" + name, "false");
        variables.put(EVERY_RANK, environment.getOrDefault(EVERY_RANK, "1"));
        variables.put(INNER, "1");
        return variables;
    }

    private static String textOf(@Nullable Path path) {
        return path == null ? "" : NativePaths.text(path);
    }

    private static boolean isLauncher(String word) {
        return LAUNCHERS.contains(baseName(word).replaceFirst("\\..*", ""));
    }

    private static String baseName(String word) {
        return word.substring(word.lastIndexOf('/') + 1);
    }
}
