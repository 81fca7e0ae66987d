package causal.experiments.unedited;

import static java.nio.charset.StandardCharsets.UTF_8;

import causal.core.TerminalText;
import causal.core.UserError;
import causal.shim.Layout;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A function or a line that the user has named, and what passing it means.
 *
 * @param kind one of the layout's place kinds
 * @param point the option's whole value, which names the progress point
 */
record Place(int kind, String point, String text) {
    private static final Pattern LINE = Pattern.compile("(?:.*/)?([^/]*[^:/]):\\d{1,9}");
    private static final Pattern METHOD = Pattern.compile("(?:[^(:]*[.$])?([^.$(:]+)\\$?\\.[^.(:]+(?:\\(.*\\))?");

    /** Throws a UserError for values that cannot be meant. */
    static List<Place> of(List<String> progress, List<String> latency) {
        var places = new LinkedHashSet<Place>();
        for (String value : progress) places.add(new Place(Layout.PLACE_VISIT, value.strip(), value.strip()));
        for (String value : latency) places.addAll(timed(value.strip()));
        requireRoomFor(places.size());
        for (Place place : places) {
            if (place.text.isEmpty() || place.point.getBytes(UTF_8).length >= Layout.MAX_PLACE_BYTES) {
                throw new UserError(
                        place.flag() + " has a place that is empty or too long.",
                        "Name a FUNCTION or FILE:LINE in under " + Layout.MAX_PLACE_BYTES + " bytes.");
            }
        }
        return List.copyOf(places);
    }

    static void requireRoomFor(int count) {
        if (count <= Layout.MAX_PLACES) return;
        throw new UserError(
                "--progress and --latency name " + count + " places.", "Name at most " + Layout.MAX_PLACES + ".");
    }

    private static List<Place> timed(String value) {
        List<String> ends = splitOutsideBrackets(value);
        if (ends.size() == 1 && !LINE.matcher(value).matches()) {
            return List.of(new Place(Layout.PLACE_CALL, value, value));
        }
        if (ends.size() == 2 && !ends.get(0).equals(ends.get(1))) {
            return List.of(
                    new Place(Layout.PLACE_BEGIN, value, ends.get(0)), new Place(Layout.PLACE_END, value, ends.get(1)));
        }
        throw new UserError(
                "--latency " + TerminalText.inert(value) + " is neither a function nor two different places.",
                "Pass --latency FUNCTION or --latency BEGIN,END, as in --latency server.c:40,server.c:95.");
    }

    private static List<String> splitOutsideBrackets(String value) {
        var parts = new ArrayList<String>();
        int start = 0;
        for (int at = 0, depth = 0; at < value.length(); at++) {
            char next = value.charAt(at);
            boolean isOperator = value.startsWith("operator", at - 8) || value.startsWith("operator<", at - 9);
            if (next == '(' || next == '[' || (next == '<' && !isOperator)) depth++;
            if (next == ')' || next == ']' || next == '>') depth = Math.max(0, depth - 1);
            if (next != ',' || depth > 0) continue;
            parts.add(value.substring(start, at).strip());
            start = at + 1;
        }
        parts.add(value.substring(start).strip());
        return parts;
    }

    boolean isTimed() {
        return kind != Layout.PLACE_VISIT;
    }

    boolean isOtherEndOf(Place other) {
        return isTimed() && other.isTimed() && kind != other.kind && point.equals(other.point);
    }

    String flag() {
        return isTimed() ? "--latency" : "--progress";
    }

    /** The source file's or the class's simple name, which a class file with this place must contain; else empty. */
    String javaWord() {
        Matcher line = LINE.matcher(text);
        if (line.matches()) return line.group(1).matches(".*\\.(c|cc|cpp|cxx|h|hpp|rs|f90)") ? "" : line.group(1);
        Matcher method = METHOD.matcher(text);
        return method.matches() ? method.group(1) : "";
    }

    @Override
    public String toString() {
        return flag() + " " + point + (point.equals(text) ? "" : ": " + text);
    }
}
