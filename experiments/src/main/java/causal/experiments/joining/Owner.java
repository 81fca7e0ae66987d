package causal.experiments.joining;

import causal.core.UserError;
import causal.experiments.cli.RunSettings;
import causal.experiments.launch.WordChannel;
import causal.experiments.system.LocalSocket;
import causal.experiments.unedited.Places;
import java.io.IOException;
import java.util.Optional;

/** The first command with a name. It admits this user's later ones, and no other user's. */
public final class Owner implements Role {
    private final LocalSocket listener;
    private int guests;
    private boolean isAdmitting;
    private boolean isClosed;

    Owner(LocalSocket listener) {
        this.listener = listener;
    }

    public synchronized void admit(RunSettings settings, String address, Places places) {
        isAdmitting = true;
        inBackground(() -> {
            try (listener) {
                for (Optional<LocalSocket> next = listener.accept(); next.isPresent(); next = listener.accept()) {
                    LocalSocket guest = next.get();
                    if (guest.leadsToOwnUser() && enter()) inBackground(() -> host(guest, settings, address, places));
                    else guest.close();
                }
            }
        });
    }

    /** If there is no guest, none is admitted from now on. */
    public synchronized boolean closeIfAlone() {
        if (guests == 0) close();
        return isClosed;
    }

    @Override
    public synchronized void close() {
        if (isClosed) return;
        isClosed = true;
        if (isAdmitting) listener.shutDown();
        else listener.close();
    }

    private synchronized boolean enter() {
        if (!isClosed) guests++;
        return !isClosed;
    }

    private synchronized void leave() {
        guests--;
    }

    private void host(LocalSocket guest, RunSettings settings, String address, Places places) {
        try (guest) {
            var channel = new WordChannel(guest.in(), guest.out());
            String refusal = "";
            try {
                places.add(channel.receive(), channel.receive());
            } catch (UserError e) {
                refusal = String.valueOf(e.getMessage());
            }
            channel.send(Welcome.to(settings, address, refusal).words());
            channel.receive();
        } catch (IOException e) {
            // That is how a guest leaves.
        } finally {
            leave();
        }
    }

    private static void inBackground(Runnable task) {
        var thread = new Thread(task, "admit guests");
        thread.setDaemon(true);
        thread.start();
    }
}
