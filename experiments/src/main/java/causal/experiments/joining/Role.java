package causal.experiments.joining;

import causal.core.UserError;
import causal.experiments.cli.RunSettings;
import causal.experiments.system.LocalSocket;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;

/** What a command is among those with its name. Whoever binds the name's socket first is the owner. */
public sealed interface Role extends AutoCloseable permits Owner, Guest {
    static Role take(RunSettings settings) {
        String name = "rocprof-sys-causal-join-" + LocalSocket.ownUser() + "-" + settings.join();
        // An owner that is on its way out has the name still, and answers nobody.
        for (int tries = 0; tries < 500; tries++, LockSupport.parkNanos(20_000_000)) {
            Optional<LocalSocket> listener = LocalSocket.listen(name);
            if (listener.isPresent()) return new Owner(listener.get());
            Optional<Guest> guest = LocalSocket.connect(name).flatMap(owner -> Guest.of(owner, settings));
            if (guest.isPresent()) return guest.get();
        }
        throw new UserError(
                "cannot join " + settings.join() + ": the name can be neither taken nor reached.",
                "Choose another name, and allow local sockets in any sandbox.");
    }

    @Override
    void close();
}
