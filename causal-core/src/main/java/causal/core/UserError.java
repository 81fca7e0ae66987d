package causal.core;

/** A failure that the user can mend. The commands print it without a stack trace and exit with status 1. */
public final class UserError extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** The problem gives the outcome and its cause; the remedy is a sentence that says what to do. */
    public UserError(String problem, String remedy) {
        super(problem + "\n  " + remedy);
    }
}
