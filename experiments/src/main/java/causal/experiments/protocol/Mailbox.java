package causal.experiments.protocol;

import java.util.Optional;

/** This driver's way to those on a job's other hosts. The leader's messages go to all others, and theirs to the leader. */
public interface Mailbox {
    /** 1 unless the ranks have met and found more. */
    int hosts();

    /** 0 for the leader. */
    int host();

    boolean hasRanksElsewhere();

    boolean hasEnded();

    /** Whether the last message has been collected. */
    boolean canPost();

    /** Takes 1 to {@link causal.shim.Layout#MESSAGE_ROOM} bytes, once {@link #canPost}. */
    void post(byte[] message);

    Optional<byte[]> collect();
}
