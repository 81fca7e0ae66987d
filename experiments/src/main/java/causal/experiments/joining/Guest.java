package causal.experiments.joining;

import causal.core.UserError;
import causal.experiments.launch.WordChannel;
import causal.experiments.system.LocalSocket;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** A command that has joined another. The owner counts it until it says that it has ended, or its socket closes. */
public record Guest(LocalSocket owner, Welcome welcome) implements Role {
    /** Empty if the owner has just ended, or does not answer. */
    static Optional<Guest> of(LocalSocket owner, String name, Greeting greeting) {
        String outcome = "cannot join " + name + ": ";
        if (!owner.leadsToOwnUser()) throw new UserError(outcome + "another user holds that name.", "Choose another.");
        CompletableFuture<Void> answered = deadlineFor(owner);
        try {
            WordChannel channel = WordChannel.over(owner);
            requireSameSurroundings(channel.receive(), outcome);
            greeting.send(channel);
            Welcome welcome = Welcome.receive(channel);
            if (!welcome.refusal().isEmpty()) throw new UserError(outcome + welcome.refusal(), "Nothing was started.");
            return Optional.of(new Guest(owner, welcome));
        } catch (IOException e) {
            owner.close();
            return Optional.empty();
        } finally {
            answered.complete(null);
        }
    }

    private static void requireSameSurroundings(List<String> owners, String outcome) {
        List<String> own = Greeting.surroundings();
        if (!owners.get(0).equals(own.get(0)))
            throw new UserError(outcome + "its first command runs another release.", "Use one release for all.");
        if (!owners.equals(own)) {
            throw new UserError(
                    outcome + "its first command is in another IPC namespace.",
                    "Let the containers share one, as docker run --ipc=container:NAME does.");
        }
    }

    /** Waits until there are findings to show, and gives the run's notes. Empty once the owner has hung up. */
    public Optional<List<String>> awaitFindings() {
        try {
            return Optional.of(WordChannel.over(owner).receive());
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    /** Any thread may say that the program has ended. The owner then offers its findings, and hangs up. */
    public void leave() {
        try {
            WordChannel.over(owner).send(List.of());
            var unused = deadlineFor(owner);
        } catch (IOException e) {
            // The owner has gone already.
        }
    }

    /** Hangs up on an owner that is stuck, unless it is completed in time. */
    private static CompletableFuture<Void> deadlineFor(LocalSocket owner) {
        var done = new CompletableFuture<Void>();
        var unused = done.orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS).whenComplete((nothing, late) -> {
            if (late != null) owner.shutDown();
        });
        return done;
    }

    @Override
    public void close() {
        owner.close();
    }
}
