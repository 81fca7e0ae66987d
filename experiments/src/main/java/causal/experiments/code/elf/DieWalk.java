package causal.experiments.code.elf;

import org.jspecify.annotations.Nullable;

/** Visits entries depth first, each at most once even where a damaged file links them twice. */
final class DieWalk {
    private static final int DEEPEST_NESTING = 512;

    /** Returns what the entry's children are to be told, or null to skip them. */
    interface Visitor<T> {
        @Nullable
        T visit(Die die, int tag, T context);
    }

    private long last;

    private DieWalk() {}

    static <T> void below(Die parent, T context, Visitor<T> visitor) {
        new DieWalk().descend(parent, context, visitor, 0);
    }

    private <T> void descend(Die parent, T context, Visitor<T> visitor, int depth) {
        if (depth > DEEPEST_NESTING) throw new Unreadable("its entries nest over " + DEEPEST_NESTING + " deep");
        for (Die die = parent.firstChild(); die != null; die = die.nextSibling()) {
            if (die.id() <= last) throw new Unreadable("its entries overlap");
            last = die.id();
            T inner = visitor.visit(die, die.tag(), context);
            if (inner != null) descend(die, inner, visitor, depth + 1);
        }
    }
}
