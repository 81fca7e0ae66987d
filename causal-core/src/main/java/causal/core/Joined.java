package causal.core;

import java.util.List;

/**
 * What a run of joined commands has come to consist of. It replaces what the run's first record says, since commands may
 * join at any time. No field depends on the order in which they did.
 *
 * @param command all of them as they may be shown, with {@link #AND} between them
 * @param arguments one fingerprint for all of them
 */
public record Joined(List<String> command, String arguments, String build) {
    public static final String AND = "+";

    public Joined {
        command = List.copyOf(command);
    }
}
