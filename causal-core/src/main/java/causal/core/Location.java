package causal.core;

/**
 * Code that an experiment can speed up. It is a name, never an address, so it means the same in every run.
 *
 * @param name {@code file:line} for a line, the demangled name for a function
 * @param caller empty, or the name of one call site: then only the time reached from there is meant
 */
public record Location(Kind kind, String name, String caller) {
    /** What the name names. */
    public enum Kind {
        LINE,
        FUNCTION
    }

    public Location {
        if (name.isEmpty()) throw new IllegalArgumentException("a location needs a name");
    }

    public static Location line(String file, int line) {
        return new Location(Kind.LINE, file + ":" + line, "");
    }

    public static Location function(String name) {
        return new Location(Kind.FUNCTION, name, "");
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
