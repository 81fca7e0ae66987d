package causal.experiments.joining;

import causal.core.UserError;
import causal.experiments.cli.RunSettings;
import causal.experiments.launch.WordChannel;
import causal.experiments.system.LocalSocket;
import java.io.IOException;
import java.util.Optional;

/** A command that has joined another. The owner counts it for as long as its socket is open. */
public record Guest(LocalSocket owner, Welcome welcome) implements Role {
    /** Empty if the owner has just ended. */
    static Optional<Guest> of(LocalSocket owner, RunSettings settings) {
        if (!owner.leadsToOwnUser())
            throw new UserError(
                    "cannot join " + settings.join() + ": another user has taken that name.", "Choose another.");
        Welcome welcome;
        try {
            var channel = new WordChannel(owner.in(), owner.out());
            channel.send(settings.progress());
            channel.send(settings.latency());
            welcome = Welcome.of(channel.receive());
        } catch (IOException e) {
            owner.close();
            return Optional.empty();
        }
        if (!welcome.namespace().equals(Welcome.ownNamespace())) {
            throw new UserError(
                    "cannot join " + settings.join() + ": its first command is in another IPC namespace.",
                    "Let the containers share one, as docker run --ipc=container:NAME does.");
        }
        if (!welcome.refusal().isEmpty())
            throw new UserError("cannot join " + settings.join() + ": " + welcome.refusal(), "Nothing was started.");
        return Optional.of(new Guest(owner, welcome));
    }

    public boolean hasOtherOptions(RunSettings settings) {
        return !Welcome.optionsOf(settings).equals(welcome.options());
    }

    @Override
    public void close() {
        owner.close();
    }
}
