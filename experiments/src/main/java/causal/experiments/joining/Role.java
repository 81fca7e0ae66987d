package causal.experiments.joining;

import causal.core.UserError;
import causal.experiments.system.LocalSocket;
import causal.experiments.system.OwnUser;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;

/** What a command is among those with its name. Whoever binds the name's socket first is the owner. */
public sealed interface Role extends AutoCloseable permits Owner, Guest {
    /** An owner may be busy exporting a long journal. */
    Duration PATIENCE = Duration.ofSeconds(60);

    static Role take(String name, Greeting greeting) {
        String address = "rocprof-sys-causal-join-" + OwnUser.id() + "-" + name;
        // An owner that is on its way out has the name still, and welcomes nobody.
        for (long end = System.nanoTime() + PATIENCE.toNanos(); System.nanoTime() < end; ) {
            Optional<LocalSocket> listener = LocalSocket.listen(address);
            if (listener.isPresent()) return Owner.of(listener.get());
            Optional<Guest> guest = LocalSocket.connect(address).flatMap(owner -> Guest.of(owner, name, greeting));
            if (guest.isPresent()) return guest.get();
            LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
        }
        throw new UserError(
                "cannot join " + name + ": its first command does not answer, or local sockets are forbidden.",
                "Choose another name, and allow local sockets in any sandbox.");
    }

    @Override
    void close();
}
