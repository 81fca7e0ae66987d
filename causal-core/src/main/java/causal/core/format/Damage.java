package causal.core.format;

import java.util.ArrayList;
import java.util.List;

/** Counts what one file's reader could not use, and words it for the user. */
final class Damage {
    private final List<String> remarks = new ArrayList<>();
    private long skipped;
    private String first = "";
    private long wrapped;

    void skip(long line, IllegalArgumentException cause) {
        if (skipped++ == 0) first = "line " + line + ": " + cause.getMessage();
    }

    void setAsideWrapped() {
        wrapped++;
    }

    void remark(String text) {
        if (!remarks.contains(text)) remarks.add(text);
    }

    List<String> notes(String file) {
        var notes = new ArrayList<String>();
        if (skipped > 0) {
            notes.add("%s: skipped %s cut short or damaged (%s%s)."
                    .formatted(file, were(skipped, "record"), skipped == 1 ? "" : "the first at ", first));
        }
        if (wrapped > 0) {
            notes.add("%s: set aside %s recorded with a duration or count that wrapped below zero."
                    .formatted(file, were(wrapped, "experiment")));
        }
        remarks.forEach(remark -> notes.add(file + ": " + remark));
        return notes;
    }

    private static String were(long count, String noun) {
        return count + " " + noun + (count == 1 ? " that was" : "s that were");
    }
}
