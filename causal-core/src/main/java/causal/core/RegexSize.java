package causal.core;

import java.util.ArrayDeque;

/** Refuses a user's regular expression that would take too long to compile. */
public final class RegexSize {
    private static final int LONGEST = 1 << 16;
    private static final int NESTING = 64;
    private static final long UNROLLED_SIZE = 200_000;

    private RegexSize() {}

    /** Throws a {@link UserError} that names the flag or setting. */
    public static void check(String regex, String origin) {
        if (!isTooLarge(regex)) return;
        throw new UserError(
                "the regular expression of " + origin + " is too large.",
                "Use a smaller one: at most " + LONGEST + " characters and " + NESTING
                        + " levels of parentheses, without large counts inside one another.");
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
