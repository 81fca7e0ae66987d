package causal.core.format;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.apache.commons.io.IOUtils;

/** What a file holds, told from its first bytes and never from its name. */
enum Format {
    EMPTY,
    JOURNAL,
    COZ_TEXT,
    COZ_JSON_LINES,
    AMD_JSON,
    OTHER;

    static final int HEAD_BYTES = 1 << 16;

    private static final String JOURNAL_START = "{\"type\":\"run\",\"run\":\"";
    private static final Pattern JOURNAL_MARK =
            Pattern.compile("\"journal\"\\s*:\\s*\"" + JournalEncoder.PRODUCT + "\"");
    private static final Pattern AMD_MARK = Pattern.compile("\"causal\"\\s*:\\s*\\{");
    private static final Pattern AMD_ROOT = Pattern.compile("\"(rocprofsys|omnitrace)\"\\s*:\\s*\\{");
    private static final Pattern COZ_JSON_MARK = Pattern.compile("\"type\"\\s*:\\s*\"(startup|experiment)\"");
    private static final Pattern COZ_TEXT_MARK =
            Pattern.compile("(?im)^ {0,16}(startup|experiment) *\t *(time|selected|speedup|duration) *=");

    static Format of(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            return byMarks(in.readNBytes(HEAD_BYTES));
        }
    }

    /** For a file that is about to be read. */
    static Format of(byte[] firstBytes) throws CharacterCodingException {
        Format format = byMarks(firstBytes);
        // No profile has a NUL so early, but a decoder would let it pass: it is valid UTF-8.
        if (format.isProfile() && firstBytes.length > 1 && (firstBytes[0] == 0 || firstBytes[1] == 0)) {
            throw new CharacterCodingException();
        }
        return format;
    }

    private static Format byMarks(byte[] firstBytes) {
        String head = TextFiles.asciiIn(firstBytes);
        if (head.isEmpty()) return isBlank(firstBytes) ? EMPTY : OTHER;
        // A journal may be cut anywhere, its first line included.
        if (head.startsWith(JOURNAL_START) || JOURNAL_START.startsWith(head)) return JOURNAL;
        if (!head.startsWith("{")) return COZ_TEXT_MARK.matcher(head).find() ? COZ_TEXT : OTHER;
        if (JOURNAL_MARK.matcher(head).find()) return JOURNAL;
        if (AMD_ROOT.matcher(head).find() && AMD_MARK.matcher(head).find()) return AMD_JSON;
        return COZ_JSON_MARK.matcher(head).find() ? COZ_JSON_LINES : OTHER;
    }

    private static boolean isBlank(byte[] bytes) {
        try {
            return IOUtils.toString(TextFiles.reader(new ByteArrayInputStream(bytes)))
                    .isBlank();
        } catch (IOException notText) {
            return false;
        }
    }

    boolean isProfile() {
        return this != EMPTY && this != OTHER;
    }
}
