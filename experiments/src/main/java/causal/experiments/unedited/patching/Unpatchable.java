package causal.experiments.unedited.patching;

/** No patch is known to be safe. The message completes "it cannot be patched, since ...". */
public final class Unpatchable extends Exception {
    private static final long serialVersionUID = 1;

    public Unpatchable(String cause) {
        super(cause, null, false, false);
    }
}
