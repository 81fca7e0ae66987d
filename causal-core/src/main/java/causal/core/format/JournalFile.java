package causal.core.format;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The end of a file of lines that other launchers append to as well. */
final class JournalFile implements Closeable {
    private final Path path;
    private final FileChannel writing;
    private final FileChannel reading;
    private final @Nullable Object identity;
    private long knownEnd;

    JournalFile(Path path) throws IOException {
        this.path = path;
        writing = FileChannel.open(path, CREATE, APPEND);
        try {
            identity = Files.readAttributes(path, BasicFileAttributes.class).fileKey();
            reading = FileChannel.open(path);
        } catch (IOException e) {
            writing.close();
            throw e;
        }
    }

    /** False once the file was removed, replaced or cut, so that lines written earlier may be gone. */
    boolean isIntact() throws IOException {
        try {
            var now = Files.readAttributes(path, BasicFileAttributes.class);
            return writing.isOpen() && Objects.equals(now.fileKey(), identity) && now.size() >= knownEnd;
        } catch (NoSuchFileException e) {
            return false;
        }
    }

    /** Writes all of the lines or none. */
    void append(byte[] lines) throws IOException {
        FileLocks.APPEND.holding(writing, () -> {
            endCutLine();
            write(lines);
            knownEnd = writing.size();
        });
    }

    private void endCutLine() throws IOException {
        long size = writing.size();
        if (size == 0 || size == knownEnd) return;
        ByteBuffer last = ByteBuffer.allocate(1);
        reading.read(last, size - 1);
        if (last.get(0) != '\n') write(new byte[] {'\n'});
    }

    private void write(byte[] bytes) throws IOException {
        ByteBuffer buffer = ByteBuffer.wrap(bytes);
        long start = writing.size();
        try {
            while (buffer.hasRemaining()) writing.write(buffer);
        } catch (IOException e) {
            // Where there are no locks, another launcher may have written since.
            if (buffer.position() > 0 && writing.size() == start + buffer.position()) writing.truncate(start);
            throw e;
        }
    }

    @Override
    public void close() throws IOException {
        try (writing) {
            reading.close();
        }
    }
}
