package causal.experiments.code.elf;

/** What users are told about a module. Each note follows the module's path and a colon. */
final class Notes {
    static final String NO_LINES = "profiled by function, since it has no line information. For lines, compile it"
            + " with -g or install its debug package.";
    static final String SOME_WITHOUT_LINES = "some of its code has no line information and is profiled by function."
            + " For lines, compile all of it with -g.";
    static final String ONLY_EXPORTED = "stripped, so only its exported functions have names; time in the others"
            + " counts for their callers. Use an unstripped build or install its debug package.";
    static final String NO_SYMBOLS = "no symbols, so none of its code can be chosen; its time counts for its"
            + " callers. Compile it with -g and do not strip it, or install its debug package.";
    static final String OVERWRITTEN = "overwritten while it was profiled, so code first seen after that has no names."
            + " Profile again once the build has finished.";

    static final String DAMAGED_GO_TABLE =
            "its table of Go functions is damaged, so some of its code has no names. Build it again.";

    private Notes() {}

    static String damaged(Unreadable damage) {
        return "damaged debug information (" + damage.getMessage() + "), so the code concerned is profiled by"
                + " function. Build it again.";
    }

    static String unreadable(Unreadable cause) {
        return "cannot read it: " + cause.getMessage() + ". Its time counts for its callers; check the file and its"
                + " permissions.";
    }
}
