package causal.experiments.launch;

import causal.core.NativeText;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * The C program that the user ran, which runs their program for us. A message is a count and that many words, each
 * ended by a NUL. Words are {@link NativeText}, so that they return unchanged.
 */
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
    public record Outcome(int status, int startError, boolean toldToEnd, boolean killed) {}

    /** Whether the starter is one rank's, of a parallel job. Its siblings on this host then share this driver. */
    public enum Standing {
        ALONE,
        ELECTED,
        /** Elected, under a launcher that runs under another starter, which speaks to the user. */
        INNER
    }

    private final InputStream in;
    private final OutputStream out;
    private final long pid;
    private final boolean onTerminal;
    private final Standing standing;
    private final List<String> words;
    private final Map<String, String> environment = new HashMap<>();
    private @Nullable CompletableFuture<Outcome> running;
    private volatile boolean gone;

    private Starter(InputStream in, OutputStream out) throws IOException {
        this.in = in;
        this.out = out;
        List<String> greeting = receive();
        pid = Long.parseLong(greeting.get(0));
        onTerminal = greeting.get(1).equals("terminal");
        standing = Standing.valueOf(greeting.get(2).toUpperCase(Locale.ROOT));
        words = receive();
        for (String variable : receive()) {
            int equals = variable.indexOf('=');
            if (equals > 0) environment.putIfAbsent(variable.substring(0, equals), variable.substring(equals + 1));
        }
    }

    public static Starter connect() throws IOException {
        return new Starter(System.in, new FileOutputStream(ORDERS));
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
        running = outcome;
        // Last, so that a limit on threads is met before the program starts.
        send(List.of("run", ""));
        send(command);
        send(changes);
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
            List<String> reply = receive();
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
        var text = new StringBuilder().append(message.size()).append('\0');
        for (String word : message) text.append(word.replace('\0', ' ')).append('\0');
        try {
            out.write(NativeText.bytes(text.toString()));
        } catch (IOException e) {
            gone = true;
        }
    }

    private List<String> receive() throws IOException {
        var message = new ArrayList<String>();
        for (int count = Integer.parseInt(receiveWord()); count > 0; count--) message.add(receiveWord());
        return message;
    }

    private String receiveWord() throws IOException {
        var word = new ByteArrayOutputStream();
        for (int next = in.read(); next != 0; next = in.read()) {
            if (next < 0) throw new EOFException("the starter has gone");
            word.write(next);
        }
        return NativeText.of(word.toByteArray());
    }
}
