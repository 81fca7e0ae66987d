package causal.experiments.code.jvm;

import causal.experiments.protocol.JavaTable;
import java.util.function.Consumer;

/** Holds experiments back while a JVM still compiles the code that they would measure. */
final class WarmUp {
    private static final long SPAN_NANOS = 500_000_000;
    /** A JVM that warms up compiles hundreds of methods in that time, and a settled one a few. */
    private static final long MOST_COMPILATIONS = 15;

    private static final long LONGEST_NANOS = 15_000_000_000L;

    private final JavaTable table;
    private final Consumer<String> notes;
    private boolean isOver;
    private boolean hasBegun;
    private long startNanos;
    private long spanStartNanos;
    private long compilations;

    /** A wait that the user has chosen replaces this one. */
    WarmUp(JavaTable table, boolean userWaits, Consumer<String> notes) {
        this.table = table;
        this.notes = notes;
        isOver = userWaits;
    }

    /** Call it from the program's first visit on. */
    void review(long now) {
        if (isOver) return;
        if (!hasBegun) {
            hasBegun = true;
            isOver = table.jvmCount() == 0;
            startNanos = now;
        } else if (now - spanStartNanos < SPAN_NANOS) {
            return;
        } else if (table.compilations() - compilations <= MOST_COMPILATIONS) {
            isOver = true;
        } else if (now - startNanos > LONGEST_NANOS) {
            isOver = true;
            notes.accept("the JIT compiler is still busy after " + LONGEST_NANOS / 1_000_000_000
                    + " s, and experiments start anyway.\n  Pass --wait SECONDS to wait for longer.");
        }
        spanStartNanos = now;
        compilations = table.compilations();
    }

    boolean isOver() {
        return isOver;
    }
}
