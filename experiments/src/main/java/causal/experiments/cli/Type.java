package causal.experiments.cli;

import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;

/**
 * The values that a setting takes.
 *
 * @param label the value's name in the help
 * @param arity how many words follow the flag, as picocli writes it
 * @param bare what the flag means without a value
 * @param expected completes the sentence "Give ..."
 * @param choices empty unless only these words are valid
 */
record Type(String label, String arity, String bare, String expected, List<String> choices, Predicate<String> valid) {
    private static final List<String> TRUE = List.of("true", "on", "yes", "1", "y", "t");
    private static final List<String> FALSE = List.of("false", "off", "no", "0", "n", "f");

    static final Type ACTION = new Type("", "0", "", "", List.of(), value -> true);
    static final Type BOOLEAN = new Type(
            "BOOL",
            "0..1",
            "true",
            "true or false (or on/off, yes/no, 1/0)",
            List.of(),
            value -> isTrue(value) || FALSE.contains(word(value)));
    static final Type INTEGER = new Type(
            "N", "1", "", "a whole number", List.of(), value -> value.strip().matches("[-+]?\\d{1,9}"));
    static final Type SEED = new Type(
            "N",
            "1",
            "",
            "a whole number of at most 20 digits",
            List.of(),
            value -> value.strip().matches("[-+]?\\d{1,20}"));
    static final Type SECONDS = new Type(
            "SECONDS",
            "1",
            "",
            "a number of seconds, such as 2 or 0.5",
            List.of(),
            value -> value.strip().matches("[-+]?(\\d{1,20}(\\.\\d*)?|\\.\\d+)([eE][-+]?\\d{1,2})?"));

    static final Type PERCENT = new Type(
            "PERCENT",
            "1",
            "",
            "a percentage from 1 to 100, such as 5",
            List.of(),
            value -> value.strip().matches("100|[1-9]\\d?(\\.\\d{1,9})?"));
    static final Type PROCESS =
            new Type("PID", "1", "", "the id of a running process", List.of(), value -> value.matches("[1-9]\\d{0,8}"));
    static final Type NAME = new Type(
            "NAME",
            "1",
            "",
            "a name of up to 60 letters, digits, dots, dashes and underscores",
            List.of(),
            value -> value.matches("\\w[\\w.-]{0,59}"));

    static Type text(String label) {
        return words(label, "1");
    }

    static Type words(String label, String arity) {
        return new Type(label, arity, "", "", List.of(), value -> true);
    }

    static Type choice(String... choices) {
        List<String> words = List.of(choices);
        return new Type(
                String.join("|", words),
                "1",
                "",
                "one of " + String.join(", ", words),
                words,
                value -> words.contains(word(value)));
    }

    Type optional(String whenBare) {
        return new Type(label, "0..1", whenBare, expected, choices, valid);
    }

    static boolean isTrue(String value) {
        return TRUE.contains(word(value));
    }

    static String word(String value) {
        return value.strip().toLowerCase(Locale.ROOT);
    }
}
