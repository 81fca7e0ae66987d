package causal.experiments.running;

/** The other commands that share a launched program's profile. Unless it was given a name to be joined by, there are none. */
interface Company {
    Company NONE = new Company() {};

    /** Whether one has come or gone, which changes the program too much for the experiment under way. */
    default boolean hasNews() {
        return false;
    }

    /** Lets in those that have come, and notes those that have left. */
    default void takeNews() {}

    /** Lets those that have left show the findings and end. */
    default void dismissLeavers() {}

    /** Lets the others show the findings. */
    default void offerFindings() {}

    default boolean isPresent() {
        return false;
    }

    default boolean hasLeavers() {
        return false;
    }

    default boolean hasEverCome() {
        return false;
    }
}
