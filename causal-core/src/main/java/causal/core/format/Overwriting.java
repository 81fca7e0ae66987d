package causal.core.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;

/** What a command must know of a file before it writes over it. */
public final class Overwriting {
    private static final Pattern COMPRESSED = Pattern.compile("\\.(coz|jsonl?)\\.(gz|bz2|xz|zst|zip)$");
    private static final Pattern RECORD = Pattern.compile(
            "(?m)^\\W{0,4}(\"type\":\"[\\w-]+\",\"run\":\"|\"(rocprofsys|omnitrace)\"|(startup|experiment)\t\\w+=)");

    private Overwriting() {}

    /** Also true of a profile that this release cannot read: newer, damaged, compressed or in another encoding. */
    public static boolean mayHoldProfile(Path file) throws IOException {
        if (!Files.isRegularFile(file) || Files.size(file) == 0) return false;
        if (COMPRESSED.matcher(file.toString()).find()) return true;
        try (InputStream in = Files.newInputStream(file)) {
            // Without its NULs, ASCII reads the same in UTF-16 and UTF-32.
            String head = new String(in.readNBytes(Format.HEAD_BYTES), ISO_8859_1).replaceAll("[^\\x01-\\x7f]", "");
            return Format.of(head.getBytes(ISO_8859_1)).isProfile()
                    || RECORD.matcher(head).find();
        }
    }

    /** By which a journal knows its own exports; empty for a file that cannot be read. */
    static String checksum(Path file) {
        if (!Files.isRegularFile(file)) return "";
        try (var in = new CheckedInputStream(Files.newInputStream(file), new CRC32C())) {
            long length = in.transferTo(OutputStream.nullOutputStream());
            return length + "-" + Long.toHexString(in.getChecksum().getValue());
        } catch (IOException e) {
            return "";
        }
    }
}
