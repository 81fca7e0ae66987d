package causal.core.format;

import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.FileLockInterruptionException;
import org.jspecify.annotations.Nullable;

/** Locks on one byte each, far past the end of a file, so that a long export never holds up an append. */
enum FileLocks {
    APPEND(Long.MAX_VALUE - 2),
    EXPORT(Long.MAX_VALUE - 4);

    /** What is done under a lock. */
    interface Action {
        void run() throws IOException;
    }

    private final long position;

    FileLocks(long position) {
        this.position = position;
    }

    /** Synchronized, because a file lock belongs to the whole process and does not keep its threads apart. */
    synchronized void holding(FileChannel channel, Action action) throws IOException {
        FileLock lock = acquire(channel);
        try (lock) {
            action.run();
        }
    }

    private @Nullable FileLock acquire(FileChannel channel) throws IOException {
        try {
            return channel.lock(position, 1, false);
        } catch (ClosedChannelException | FileLockInterruptionException e) {
            throw e;
        } catch (IOException e) {
            // Cluster file systems are often mounted without locks. An append is still a single write.
            return null;
        }
    }
}
