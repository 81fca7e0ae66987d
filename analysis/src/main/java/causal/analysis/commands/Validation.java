package causal.analysis.commands;

import causal.analysis.commands.Assertion.Outcome;
import causal.analysis.views.Report;
import causal.analysis.views.Units;
import causal.core.UserError;
import java.util.ArrayList;
import java.util.List;
import java.util.Stack;
import picocli.CommandLine;
import picocli.CommandLine.IParameterConsumer;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** The options with which a project's CI asserts a speedup. */
final class Validation {
    /** The status of AMD's validator. */
    static final int FAILED = 255;

    private static final int WORDS = 5;

    @Option(
            names = {"-v", "--validate"},
            paramLabel = "LOCATION POINT SPEEDUP GAIN TOLERANCE",
            hideParamSyntax = true,
            parameterConsumer = Groups.class,
            description = "Exit with 255 unless the one curve that matches the regular expressions LOCATION and POINT"
                    + " gains GAIN percent, give or take TOLERANCE, at SPEEDUP. More groups of five may follow.")
    private List<String> words = new ArrayList<>();

    @Option(
            names = {"-d", "--stddev"},
            paramLabel = "FACTOR",
            description = "Multiply the standard deviations that are reported and that widen a tolerance (default: 1).")
    private double spread = 1;

    @Option(names = "--ci", description = "Widen each tolerance by a whole standard deviation, for a noisy machine.")
    private boolean noisy;

    double spread() {
        if (!Double.isFinite(spread) || spread < 0) {
            throw new UserError("--stddev cannot be " + spread + ".", "Give a factor of 0 or more.");
        }
        return spread;
    }

    List<Assertion> assertions() {
        List<Assertion> assertions = new ArrayList<>();
        for (int i = 0; i < words.size(); i += WORDS) {
            assertions.add(new Assertion(
                    Filters.regex(words.get(i), "--validate"),
                    Filters.regex(words.get(i + 1), "--validate"),
                    Integer.parseInt(words.get(i + 2)),
                    Double.parseDouble(words.get(i + 3)),
                    Double.parseDouble(words.get(i + 4))));
        }
        return assertions;
    }

    /** Says how each assertion fared, and returns the exit status. */
    int check(Report report, CommandLine line) {
        List<Assertion> assertions = assertions();
        int failed = 0;
        for (Assertion assertion : assertions) {
            List<Outcome> outcomes = assertion.check(report, spread(), noisy);
            outcomes.forEach(one -> Commands.say(line, (one.holds() ? "passed: " : "FAILED: ") + one.explanation()));
            long holding = outcomes.stream().filter(Outcome::holds).count();
            String subject = "'" + assertion.location() + "' at '" + assertion.point() + "'";
            if (outcomes.isEmpty()) {
                Commands.say(
                        line,
                        "FAILED: no curve for " + subject + " has a figure at " + assertion.speedupPercent()
                                + " %.\n  Check the names with --top 0, or profile with that speedup and 0 in -s.");
            } else if (holding > 1) {
                Commands.say(line, "FAILED: " + holding + " curves match " + subject + ".\n  Narrow it down to one.");
            }
            if (holding != 1) failed++;
        }
        if (failed == 0) return 0;
        Commands.say(line, failed + " of " + Units.count(assertions.size(), "assertion") + " failed.");
        return FAILED;
    }

    /** Takes whole groups, so that a path may follow them and a gain may be negative. */
    static final class Groups implements IParameterConsumer {
        private static final String NUMBER = "(\\d+\\.?\\d*|\\.\\d+)";

        @Override
        public void consumeParameters(Stack<String> args, ArgSpec option, CommandSpec command) {
            if (!startsWithGroup(args, command)) {
                throw new ParameterException(
                        command.commandLine(),
                        "--validate takes LOCATION POINT SPEEDUP GAIN TOLERANCE, with a whole SPEEDUP from 0 to 100,"
                                + " as in: --validate 'main.c:42' frame 20 10 5");
            }
            List<String> words = new ArrayList<>(option.<List<String>>getValue());
            while (startsWithGroup(args, command)) {
                for (int i = 0; i < WORDS; i++) words.add(args.pop());
            }
            option.setValue(words);
        }

        /** The next word is the last of the list. */
        private static boolean startsWithGroup(List<String> args, CommandSpec command) {
            int next = args.size() - 1;
            return args.size() >= WORDS
                    && !command.optionsMap().containsKey(args.get(next))
                    && !command.optionsMap().containsKey(args.get(next - 1))
                    && args.get(next - 2).matches("100|\\d\\d?")
                    && args.get(next - 3).matches("[-+]?" + NUMBER)
                    && args.get(next - 4).matches(NUMBER);
        }
    }
}
