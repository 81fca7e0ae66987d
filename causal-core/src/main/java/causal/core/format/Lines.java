package causal.core.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The lines of a stream that are not blank. Unlike a BufferedReader, it bounds a line and knows its byte offset. */
final class Lines {
    private final InputStream in;
    private byte[] buffer = new byte[1 << 16];
    private int start;
    private int end;
    private long offset;
    private long lineOffset;
    private long lineFeeds;
    private long number;

    Lines(InputStream in) {
        this.in = in;
    }

    /** The next line without its ending, byte order mark and indentation, or null after the last. */
    @Nullable
    String next() throws IOException {
        while (start < end || fill()) {
            int length = lineLength();
            String line = withoutMark(new String(buffer, start, length, UTF_8)).stripLeading();
            lineOffset = offset;
            number = lineFeeds + 1;
            if (start + length < end && buffer[start + length++] == '\n') lineFeeds++;
            start += length;
            offset += length;
            if (!line.isEmpty()) return line;
        }
        return null;
    }

    static String withoutMark(String text) {
        return text.startsWith("\uFEFF") ? text.substring(1) : text;
    }

    long number() {
        return number;
    }

    /** Where the last line returned starts. */
    long offset() {
        return lineOffset;
    }

    private int lineLength() throws IOException {
        int length = 0;
        do {
            for (int at = start + length; at < end; at++) {
                if (buffer[at] == '\n' || buffer[at] == '\r') return at - start;
            }
            length = end - start;
        } while (fill());
        return length;
    }

    private boolean fill() throws IOException {
        System.arraycopy(buffer, start, buffer, 0, end - start);
        end -= start;
        start = 0;
        if (end == buffer.length) {
            if (end >= Limits.LINE_BYTES) {
                throw new Limits.Exceeded("line " + (lineFeeds + 1), Limits.LINE_BYTES, "bytes");
            }
            buffer = Arrays.copyOf(buffer, 2 * end);
        }
        int count = in.read(buffer, end, buffer.length - end);
        if (count > 0) end += count;
        return count > 0;
    }
}
