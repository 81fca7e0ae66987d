package causal.core;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.CRC32C;
import org.apache.commons.io.input.BOMInputStream;

/**
 * A source file as it reads now.
 *
 * @param checksum of the lines, so that a checkout with other line endings still matches
 */
public record SourceFile(List<String> lines, String checksum) {
    public static final SourceFile NONE = new SourceFile(List.of(), "");

    private static final int LARGEST_BYTES = 32 << 20;

    /** {@link #NONE} for a file that is missing, unreadable or too large. Throws if it is not UTF-8. */
    public static SourceFile read(Path file) throws CharacterCodingException {
        List<String> lines =
                UTF_8.newDecoder().decode(bytesOf(file)).toString().lines().toList();
        if (lines.isEmpty()) return NONE;
        var checksum = new CRC32C();
        for (String line : lines) checksum.update((line + '\n').getBytes(UTF_8));
        return new SourceFile(lines, Long.toHexString(checksum.getValue()));
    }

    /** Counted from 1; empty where the file has no such line. */
    public String line(int number) {
        return number >= 1 && number <= lines.size() ? lines.get(number - 1) : "";
    }

    private static ByteBuffer bytesOf(Path file) {
        try {
            long size = Files.isRegularFile(file) ? Files.size(file) : 0;
            // The files of /proc have no size, and reading some of them blocks.
            if (size == 0 || size > LARGEST_BYTES) return ByteBuffer.allocate(0);
            try (InputStream in = BOMInputStream.builder().setPath(file).get()) {
                return ByteBuffer.wrap(in.readNBytes((int) size));
            }
        } catch (IOException e) {
            return ByteBuffer.allocate(0);
        }
    }
}
