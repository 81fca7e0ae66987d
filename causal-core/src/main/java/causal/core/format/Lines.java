package causal.core.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.util.Arrays;
import org.apache.commons.io.input.BOMInputStream;
import org.jspecify.annotations.Nullable;

/** The lines of a stream that are not blank. Unlike a BufferedReader, it bounds a line and knows its byte offset. */
final class Lines {
    private final InputStream in;
    private final CharsetDecoder decoder = UTF_8.newDecoder();
    private byte[] buffer = new byte[1 << 16];
    private CharBuffer chars = CharBuffer.allocate(buffer.length);
    private int start;
    private int end;
    private long offset;
    private long lineOffset;
    private long lineFeeds;
    private long number;

    Lines(InputStream in) throws IOException {
        BOMInputStream text = TextFiles.withoutMark(in);
        this.in = text;
        offset = text.hasBOM() ? text.getBOM().length() : 0;
    }

    /** The next line without its ending and indentation, or null after the last. */
    @Nullable
    String next() throws IOException {
        while (start < end || fill()) {
            int length = lineLength();
            if (chars.capacity() < length) chars = CharBuffer.allocate(buffer.length);
            ByteBuffer bytes = ByteBuffer.wrap(buffer, start, length);
            // A writer may be cut off in mid-character, which is no error before the end of input.
            CoderResult result = decoder.decode(bytes, chars.clear(), false);
            if (result.isError()) {
                int after = bytes.position() + result.length();
                // Joining files with cat puts a whole record right behind a cut one.
                if (after == start + length || buffer[after] != '{') result.throwException();
                length = after - start;
            }
            String line = chars.flip().toString().stripLeading();
            lineOffset = offset;
            number = lineFeeds + 1;
            if (!result.isError() && start + length < end && buffer[start + length++] == '\n') lineFeeds++;
            start += length;
            offset += length;
            if (!line.isEmpty()) return line;
        }
        return null;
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
