package causal.experiments.joining;

import causal.experiments.launch.WordChannel;
import causal.experiments.system.LocalSocket;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;

/**
 * The first command with a name. It admits this user's later ones, and no other user's. Threads of its own only listen:
 * the thread that made it does all the answering, so nothing else in the driver needs a lock.
 */
public final class Owner implements Role {
    private static final long RETRY_NANOS = 100_000_000;

    /** A guest has come with this greeting, or has left if there is none. */
    private record News(LocalSocket guest, Optional<Greeting> greeting) {}

    private final LocalSocket listener;
    private final Thread answerer = Thread.currentThread();
    private final Queue<News> news = new ConcurrentLinkedQueue<>();
    private final List<LocalSocket> present = new ArrayList<>();
    private final List<LocalSocket> leaving = new ArrayList<>();
    private volatile boolean isClosed;

    private Owner(LocalSocket listener) {
        this.listener = listener;
    }

    static Owner of(LocalSocket listener) {
        var owner = new Owner(listener);
        inBackground(owner::listen);
        return owner;
    }

    public boolean hasNews() {
        return !news.isEmpty();
    }

    /** Welcomes those that have come. Those that have left wait to be {@link #dismiss dismissed}. */
    public void takeNews(Function<Greeting, Welcome> admission) {
        for (News next = news.poll(); next != null; next = news.poll()) {
            if (next.greeting.isEmpty()) {
                present.remove(next.guest);
                leaving.add(next.guest);
                continue;
            }
            present.add(next.guest);
            try {
                admission.apply(next.greeting.get()).send(WordChannel.over(next.guest));
            } catch (IOException e) {
                // Its leaving is the next news of it.
            }
        }
    }

    /** As of the last news that was taken. */
    public boolean hasGuests() {
        return !present.isEmpty();
    }

    public boolean hasLeavers() {
        return !leaving.isEmpty();
    }

    /** Has the guests that still run show the findings, with these notes. */
    public void offerFindings(List<String> notes) {
        present.forEach(guest -> offer(guest, notes));
    }

    /** The same for those that have left, which then end. */
    public void dismiss(List<String> notes) {
        for (LocalSocket guest : leaving) {
            offer(guest, notes);
            guest.close();
        }
        leaving.clear();
    }

    /** Frees the name. A guest that has not been welcomed tries again when the driver ends, and may become the owner. */
    @Override
    public void close() {
        isClosed = true;
        listener.shutDown();
    }

    private static void offer(LocalSocket guest, List<String> notes) {
        try {
            WordChannel.over(guest).send(notes);
        } catch (IOException e) {
            // It was killed.
        }
    }

    private void listen() {
        try (listener) {
            while (!isClosed) {
                LocalSocket guest = listener.accept().orElse(null);
                if (guest != null && guest.leadsToOwnUser()) inBackground(() -> listenTo(guest));
                else if (guest != null) guest.close();
                else if (!isClosed) LockSupport.parkNanos(RETRY_NANOS);
            }
        }
    }

    private void listenTo(LocalSocket guest) {
        WordChannel channel = WordChannel.over(guest);
        try {
            channel.send(Greeting.surroundings());
            tell(new News(guest, Optional.of(Greeting.receive(channel))));
            channel.receive();
        } catch (IOException e) {
            // A guest that is killed says nothing.
        } finally {
            tell(new News(guest, Optional.empty()));
        }
    }

    private void tell(News next) {
        news.add(next);
        LockSupport.unpark(answerer);
    }

    private static void inBackground(Runnable task) {
        var thread = new Thread(task, "listen to guests");
        thread.setDaemon(true);
        thread.start();
    }
}
