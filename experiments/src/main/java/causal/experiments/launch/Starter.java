package causal.experiments.launch;

import causal.experiments.system.Libc;
import java.io.FileOutputStream;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The C program that the user ran, which runs their program for us. */
public final class Starter {
    private static final String ORDERS = "/proc/self/fd/3";

    /**
     * How the program ended.
     *
     * @param status as a shell gives it
     * @param startError the errno value if it could not be started, else 0
     * @param toldToEnd the user asked the launcher to end, or killed it
     * @param killed a signal ended the program
     */
    public record Outcome(int status, int startError, boolean toldToEnd, boolean killed) {
        public String whyNotStarted(String program) {
            return "cannot run " + program + ": " + Libc.describe(startError)
                    + ".\n  Check its name and permissions. A program in this folder needs ./ before its name.";
        }
    }

    /** Whether the starter is one rank's, of a parallel job. Its siblings on this host then share this driver. */
    public enum Standing {
        ALONE,
        ELECTED,
        /** Elected, under a launcher that runs under another starter, which speaks to the user. */
        INNER
    }

    private final WordChannel channel;
    private final long pid;
    private final boolean onTerminal;
    private final Standing standing;
    private final List<String> words;
    private final Map<String, String> environment = new HashMap<>();
    private @Nullable CompletableFuture<Outcome> running;
    private @Nullable CompletableFuture<Outcome> interruption;
    private volatile boolean gone;

    private Starter(WordChannel channel) throws IOException {
        this.channel = channel;
        List<String> greeting = channel.receive();
        pid = Long.parseLong(greeting.get(0));
        onTerminal = greeting.get(1).equals("terminal");
        standing = Standing.valueOf(greeting.get(2).toUpperCase(Locale.ROOT));
        words = channel.receive();
        for (String variable : channel.receive()) {
            int equals = variable.indexOf('=');
            if (equals > 0) environment.putIfAbsent(variable.substring(0, equals), variable.substring(equals + 1));
        }
    }

    public static Starter connect() throws IOException {
        return new Starter(new WordChannel(System.in, new FileOutputStream(ORDERS)));
    }

    public long pid() {
        return pid;
    }

    public Standing standing() {
        return standing;
    }

    boolean isOnTerminal() {
        return onTerminal;
    }

    public List<String> words() {
        return words;
    }

    public Map<String, String> environment() {
        return environment;
    }

    /** Whether it has been killed, or has been told to end. */
    public boolean isGone() {
        return gone;
    }

    /** Starts the program. Changes are NAME=VALUE to set and NAME to unset. The caller is unparked at its end. */
    public CompletableFuture<Outcome> run(List<String> command, List<String> changes) {
        CompletableFuture<Outcome> outcome = nextOutcome();
        running = outcome;
        // Last, so that a limit on threads is met before the program starts.
        send(List.of("run", ""));
        send(command);
        send(changes);
        return outcome;
    }

    /** Where it runs no program: completes when the user interrupts it, or it is killed. */
    public CompletableFuture<Outcome> interruption() {
        if (interruption == null) {
            interruption = nextOutcome();
            send(List.of("watch", ""));
        }
        return interruption;
    }

    private CompletableFuture<Outcome> nextOutcome() {
        var outcome = new CompletableFuture<Outcome>();
        Thread caller = Thread.currentThread();
        Thread waiter = new Thread(
                () -> {
                    outcome.complete(receiveOutcome());
                    LockSupport.unpark(caller);
                },
                "await program");
        waiter.setDaemon(true);
        waiter.start();
        return outcome;
    }

    /** The status of the program that was started last, if any was. */
    public Optional<Integer> awaitProgram() {
        return Optional.ofNullable(running).map(outcome -> outcome.join().status());
    }

    /** On the user's standard output. */
    public void print(String text) {
        send(List.of("print", text));
    }

    /** The starter ends with this status as soon as the driver has. */
    public void exit(int status) {
        send(List.of("exit", Integer.toString(status)));
    }

    /** The starter ends with this status now, and the driver goes on. */
    public void leave(int status) {
        send(List.of("leave", Integer.toString(status)));
        gone = true;
    }

    private Outcome receiveOutcome() {
        try {
            List<String> reply = channel.receive();
            return new Outcome(
                    Integer.parseInt(reply.get(0)),
                    Integer.parseInt(reply.get(1)),
                    reply.get(2).equals("stop"),
                    reply.get(3).equals("killed"));
        } catch (IOException e) {
            gone = true;
            return new Outcome(1, 0, true, false);
        }
    }

    private void send(List<String> message) {
        try {
            channel.send(message);
        } catch (IOException e) {
            gone = true;
        }
    }
}
