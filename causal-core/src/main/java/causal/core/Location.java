package causal.core;

/**
 * Code that could be made faster. It is a name, never an address, so it means the same in every run.
 *
 * @param name {@code file:line} for a line, the demangled name for a function
 * @param caller empty, or the name of one call site: then only the time reached from there is meant
 */
public record Location(Kind kind, String name, String caller) {
    /** What the name names. */
    public enum Kind {
        LINE,
        FUNCTION,
        /** A function with all that it calls. */
        SUBTREE,
        FILE,
        MODULE,
        /** The threads that have one role. */
        THREAD,
        /** The processes that have one name. */
        PROCESS,
        /** One process of an MPI job. */
        RANK,
        /** The code that runs while a lock is held. Its name is the place that takes the lock. */
        LOCK,
        /** Lines and functions that are taken to be worth the same. Its {@link LocationInfo} lists them. */
        CONTEXT
    }

    /** The name of the lock at which a Python process's threads take turns, while some thread waits for it. */
    public static final String INTERPRETER_LOCK = "[interpreter's lock]";

    public Location {
        if (name.isEmpty()) throw new IllegalArgumentException("a location needs a name");
    }

    public static Location line(String file, int line) {
        return new Location(Kind.LINE, file + ":" + line, "");
    }

    public static Location function(String name) {
        return new Location(Kind.FUNCTION, name, "");
    }

    public static Location of(Kind kind, String name) {
        return new Location(kind, name, "");
    }

    /** Whether it is more than the innermost frame of a stack can tell. */
    public boolean isWide() {
        return kind != Kind.LINE && kind != Kind.FUNCTION;
    }

    public Location calledFrom(String callSite) {
        return new Location(kind, name, callSite);
    }

    public Location fromAnyCaller() {
        return calledFrom("");
    }

    public boolean isCallSite() {
        return !caller.isEmpty();
    }
}
