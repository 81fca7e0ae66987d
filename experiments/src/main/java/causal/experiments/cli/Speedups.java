package causal.experiments.cli;

import causal.core.UserError;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Expands groups of speedups such as {@code 0,10-50:20}. */
final class Speedups {
    /** For end-to-end runs, which each cost a whole execution: a baseline, the reported 50 %, and the curve's bend. */
    static final List<Integer> END_TO_END = List.of(0, 25, 50, 75);

    private static final int USUAL_STEP = 5;
    private static final int LARGEST = 100;
    private static final String SYNTAX = "Give percentages from 0 to 100 as N, A-B or A-B:STEP, such as 0,10-50:20.";
    private static final Pattern ITEM = Pattern.compile("(\\d++)(?:-(\\d++)(?::(\\d++))?)?");

    private Speedups() {}

    static List<Integer> expand(Value group, List<String> notes) {
        var speedups = new ArrayList<Integer>();
        for (String item : Text.split(group.text(), ",; \t\r\n")) {
            List<Integer> values = item(item, group.origin());
            if (values.isEmpty()) {
                notes.add("skipped " + Text.quoted(item) + " in " + group.origin() + ": it is not N, A-B or A-B:STEP"
                        + " with A up to B.");
            }
            speedups.addAll(values);
        }
        if (speedups.isEmpty()) throw group.invalid(SYNTAX);
        return List.copyOf(speedups);
    }

    /** AMD's pool: every multiple of the step, and a zero for every four of them. */
    static List<Integer> pool(Value divisions) {
        int step = Integer.parseInt(divisions.text().strip());
        if (step < 1 || step > LARGEST) throw divisions.invalid("Give a step from 1 to 100.");
        List<Integer> multiples = range(step, LARGEST, step);
        var pool = new ArrayList<>(Collections.nCopies(Math.max(1, multiples.size() / 4), 0));
        pool.addAll(multiples);
        return List.copyOf(pool);
    }

    private static List<Integer> item(String item, String origin) {
        Matcher parts = ITEM.matcher(item);
        if (!parts.matches()) return List.of();
        int first = number(parts.group(1));
        int last = parts.group(2) == null ? first : number(parts.group(2));
        int step = parts.group(3) == null ? USUAL_STEP : number(parts.group(3));
        String where = Text.quoted(item) + " in " + origin;
        if (Math.max(first, last) > LARGEST) throw new UserError(where + " is a speedup above 100 %.", SYNTAX);
        if (step == 0) throw new UserError(where + " has a step of 0.", SYNTAX);
        return range(first, last, step);
    }

    private static int number(String digits) {
        return (int) Math.min(Double.parseDouble(digits), LARGEST + 1);
    }

    private static List<Integer> range(int first, int last, int step) {
        var values = new ArrayList<Integer>();
        for (int value = first; value <= last; value += step) values.add(value);
        return values;
    }
}
