package causal.core.format;

/** How large a profile may be. Each limit lies far above real use; docs/files.md states them. */
final class Limits {
    static final int LINE_BYTES = 16 << 20;
    static final int NESTING = 64;
    static final int NAME_CHARS = 1 << 16;
    static final int EXPERIMENTS = 20_000_000;
    static final int DISTINCT_NAMES = 5_000_000;

    private Limits() {}

    /** Unlike a damaged record, which is skipped, this ends the reading. */
    static final class Exceeded extends RuntimeException {
        private static final long serialVersionUID = 1;

        Exceeded(String what, long limit, String unit) {
            super(what + " exceeds the limit of " + limit + " " + unit);
        }
    }

    /** Cuts a text so that what we write can always be read. */
    static String fit(String text) {
        return text.length() <= NAME_CHARS ? text : text.substring(0, NAME_CHARS);
    }

    static void checkExperiments(long count) {
        if (count > EXPERIMENTS) throw new Exceeded("the profile", EXPERIMENTS, "experiments");
    }

    static void checkNames(long count) {
        if (count > DISTINCT_NAMES) throw new Exceeded("the profile", DISTINCT_NAMES, "distinct names and stacks");
    }

    static String checked(String text) {
        if (text.length() > NAME_CHARS) throw new Exceeded("a name", NAME_CHARS, "characters");
        return text;
    }
}
