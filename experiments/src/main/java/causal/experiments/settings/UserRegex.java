package causal.experiments.settings;

import causal.core.UserError;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import java.util.ArrayDeque;
import java.util.function.Predicate;

/** Compiles users' regular expressions, so that a bad one is refused before the program starts. */
final class UserRegex {
    private static final int LONGEST = 1 << 16;
    private static final int NESTING = 64;
    private static final long UNROLLED_SIZE = 200_000;

    private UserRegex() {}

    /** Tells whether the expression is found in a text. */
    static Predicate<String> compile(Value regex) {
        if (isTooLarge(regex.text())) {
            throw regex.invalid("Use a smaller regular expression: at most " + LONGEST + " characters and " + NESTING
                    + " levels of parentheses, without large counts inside one another.");
        }
        try {
            Pattern pattern = Pattern.compile(regex.text());
            return text -> pattern.matcher(text).find();
        } catch (PatternSyntaxException e) {
            boolean unsupported = regex.text().matches("(?s).*(\\(\\?<?[=!]|\\\\[1-9]).*");
            throw new UserError(
                    Text.quoted(regex.text()) + " in " + regex.origin() + " is not a valid regular expression: "
                            + e.getDescription() + ".",
                    unsupported
                            ? "Look-arounds and back-references are not supported; leave code out with -FE, -SE or -BE."
                            : "Write .* for any text, and put \\ before a literal ( ) [ ] { } + * ? or |.");
        }
    }

    /** RE2/J unrolls counted repeats without a limit on their product, and recurses on nesting. */
    private static boolean isTooLarge(String regex) {
        if (regex.length() > LONGEST) return true;
        var outer = new ArrayDeque<Long>();
        long size = 0;
        long last = 0;
        for (int at = 0; at < regex.length() && size <= UNROLLED_SIZE && outer.size() <= NESTING; at++) {
            char c = regex.charAt(at);
            if (c == '(') {
                outer.push(size);
                size = 0;
            } else if (c == '{') {
                long repeated = last * Math.max(1, countAt(regex, at + 1));
                size += repeated - last;
                last = repeated;
            } else if (c == ')' && !outer.isEmpty()) {
                last = size;
                size += outer.pop();
            } else {
                if (c == '\\') at++;
                last = 1;
                size++;
            }
        }
        return size > UNROLLED_SIZE || outer.size() > NESTING;
    }

    /** The larger bound of a count such as {@code 2,5}. */
    private static int countAt(String regex, int start) {
        int largest = 0;
        int count = 0;
        for (int at = start; at < regex.length() && largest < UNROLLED_SIZE; at++) {
            int digit = Character.digit(regex.charAt(at), 10);
            if (digit < 0 && regex.charAt(at) != ',') break;
            count = digit < 0 ? 0 : 10 * count + digit;
            largest = Math.max(largest, count);
        }
        return largest;
    }
}
