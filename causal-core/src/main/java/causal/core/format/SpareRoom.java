package causal.core.format;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Disk space that closing gives back, so that a disk that stays full still takes the count of what it refused. The file
 * is unlinked as it is opened, and so a killed launcher leaves nothing behind.
 */
final class SpareRoom implements Closeable {
    private static final int BYTES = 8192;

    private @Nullable FileChannel file;

    /** Holds nothing if there is no room now. */
    SpareRoom(Path beside) {
        var random = ThreadLocalRandom.current();
        // A file system that compresses would store zeros in no space.
        byte[] noise = new byte[BYTES];
        random.nextBytes(noise);
        try {
            Path name = beside.resolveSibling(".spare-" + Long.toHexString(random.nextLong()));
            file = FileChannel.open(name, CREATE_NEW, WRITE, DELETE_ON_CLOSE);
            file.write(ByteBuffer.wrap(noise));
        } catch (IOException e) {
            // The journal's own writes report the cause.
        }
    }

    @Override
    public void close() throws IOException {
        if (file != null) file.close();
    }
}
