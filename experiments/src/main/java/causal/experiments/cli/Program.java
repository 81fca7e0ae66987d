package causal.experiments.cli;

import causal.core.UserError;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * The part of the command that is the profiled program.
 *
 * @param words the program and its arguments
 */
record Program(List<String> words) {
    private static final String LAUNCHERS = "(mpirun|mpiexec|orterun|prterun|srun|jsrun|aprun|flux).*";

    static Program in(List<String> words, Values values) {
        if (!values.isGiven(Setting.LAUNCHER)) return new Program(words);
        Value regex = values.value(Setting.LAUNCHER);
        Predicate<String> matches = UserRegex.compile(regex);
        List<Integer> candidates = IntStream.range(1, words.size())
                .filter(at -> !words.get(at).startsWith("-") && matches.test(words.get(at)))
                .boxed()
                .toList();
        boolean startsWithProgram =
                matches.test(words.get(0)) && !new File(words.get(0)).getName().matches(LAUNCHERS);
        if (candidates.isEmpty() && startsWithProgram) return new Program(words);
        if (candidates.isEmpty()) {
            throw new UserError(
                    "--launcher " + Text.quoted(regex.text()) + " matches no word after " + Text.quoted(words.get(0))
                            + " in the command.",
                    "Give part of the program's name, as in: -l app -- mpirun -n 2 ./app. Without a launcher, drop -l.");
        }
        // The value of one of the launcher's options, such as a log file named for the program, may match first.
        int start = candidates.stream()
                .filter(at -> isExecutable(words.get(at), values.variable("PATH")))
                .findFirst()
                .orElse(candidates.get(0));
        return new Program(words.subList(start, words.size()));
    }

    String name() {
        return new File(words.get(0)).getName();
    }

    private static boolean isExecutable(String word, String searchPath) {
        if (isExecutable(word)) return true;
        return !word.contains("/")
                && Text.split(searchPath, ":").stream().anyMatch(folder -> isExecutable(folder + "/" + word));
    }

    private static boolean isExecutable(String name) {
        Path file = Text.path(name);
        return Files.isRegularFile(file) && Files.isExecutable(file);
    }
}
