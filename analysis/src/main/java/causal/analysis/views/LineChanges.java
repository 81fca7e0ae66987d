package causal.analysis.views;

import causal.core.Location;
import causal.core.LocationInfo;
import causal.core.Spelling;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a change saved in each line of one function. Edits move and rewrite lines, so each is paired with the new line
 * that reads most like it. What is left over is shared out, so the savings add up to the function's.
 */
final class LineChanges {
    /** Lines that differ in more of their text are not the same line. */
    private static final double MOST_EDITED = 0.5;

    private static final int MOST_COMPARED = 200;

    /** A sampled location, and its time for each visit. */
    record Line(LocationInfo info, double nanos) {
        private String text() {
            return info.sourceText().strip();
        }
    }

    private record Pair(Line before, Line after, double edited) {
        static Pair of(Line before, Line after) {
            if (before.text().isEmpty() || after.text().isEmpty())
                return new Pair(before, after, before.info.location().equals(after.info.location()) ? 0 : 1);
            double longest = Math.max(before.text().length(), after.text().length());
            return new Pair(before, after, Spelling.edits(before.text(), after.text()) / longest);
        }

        int moved() {
            return Math.abs(before.info.line() - after.info.line());
        }
    }

    private LineChanges() {}

    /** Both lists have the hottest line first. */
    static Map<Location, Double> savedNanos(List<Line> before, List<Line> after) {
        List<Line> oldLeft = new ArrayList<>(before);
        List<Line> newLeft = new ArrayList<>(after);
        Map<Location, Double> saved = new HashMap<>();
        Map<Location, Double> savedByEdits = new HashMap<>();
        for (Pair pair : likeliestFirst(before, after)) {
            if (!oldLeft.contains(pair.before) || !newLeft.remove(pair.after)) continue;
            oldLeft.remove(pair.before);
            (pair.edited == 0 ? saved : savedByEdits)
                    .put(pair.before.info.location(), pair.before.nanos - pair.after.nanos);
        }
        double gone = oldLeft.stream().mapToDouble(Line::nanos).sum();
        double added = newLeft.stream().mapToDouble(Line::nanos).sum();
        // New lines that stand for no old one are part of the largest edit.
        if (added > gone && !savedByEdits.isEmpty()) {
            Location largest = Collections.max(savedByEdits.entrySet(), Map.Entry.comparingByValue())
                    .getKey();
            savedByEdits.merge(largest, gone - added, Double::sum);
            added = gone;
        }
        saved.putAll(savedByEdits);
        for (Line line : oldLeft) saved.put(line.info.location(), line.nanos * (1 - added / gone));
        return saved;
    }

    private static List<Pair> likeliestFirst(List<Line> before, List<Line> after) {
        return before.stream()
                .limit(MOST_COMPARED)
                .flatMap(old -> after.stream().limit(MOST_COMPARED).map(now -> Pair.of(old, now)))
                .filter(pair -> pair.edited <= MOST_EDITED)
                .sorted(Comparator.comparingDouble(Pair::edited).thenComparingInt(Pair::moved))
                .toList();
    }

    /** The sampled lines of the function, or of all code that has none. */
    static List<Line> in(Comparison.Side side, @Nullable Location function) {
        Hotspots sampled = side.report().sampled();
        double scale = side.visits() * (1 + side.interference().displacement());
        return sampled.hottest().stream()
                .map(Hotspots.Share::of)
                .filter(line -> Objects.equals(function, sampled.functionAround(line)))
                .map(line -> new Line(side.report().names().details(line), sampled.nanosIn(line) / scale))
                .toList();
    }
}
