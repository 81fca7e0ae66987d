package causal.experiments.code.elf;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One copy of a function: out of line, or inlined into {@code caller}. Copies are compared by identity. */
final class Frame {
    /** Code of which nothing is known. */
    static final Frame NAMELESS = new Frame(new SourceFunction("", "", SourceLine.UNKNOWN, "", false));

    final SourceFunction function;
    final @Nullable Frame caller;
    final SourceLine calledAt;

    /** Outermost first. */
    final List<String> names;

    Frame(SourceFunction function) {
        this(function, null, SourceLine.UNKNOWN);
    }

    Frame(SourceFunction function, @Nullable Frame caller, SourceLine calledAt) {
        this.function = function;
        this.caller = caller;
        this.calledAt = calledAt;
        List<String> chain = new ArrayList<>(caller == null ? List.of() : caller.names);
        if (!function.name().isEmpty()) chain.add(function.name());
        names = List.copyOf(chain);
    }
}
