package causal.core.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;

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
            return of(in.readNBytes(HEAD_BYTES));
        }
    }

    static Format of(byte[] firstBytes) {
        String head = Lines.withoutMark(new String(firstBytes, UTF_8)).strip();
        if (head.isEmpty()) return EMPTY;
        // A journal may be cut anywhere, its first line included.
        if (head.startsWith(JOURNAL_START) || JOURNAL_START.startsWith(head)) return JOURNAL;
        if (!head.startsWith("{")) return COZ_TEXT_MARK.matcher(head).find() ? COZ_TEXT : OTHER;
        if (JOURNAL_MARK.matcher(head).find()) return JOURNAL;
        if (AMD_ROOT.matcher(head).find() && AMD_MARK.matcher(head).find()) return AMD_JSON;
        return COZ_JSON_MARK.matcher(head).find() ? COZ_JSON_LINES : OTHER;
    }

    boolean isProfile() {
        return this != EMPTY && this != OTHER;
    }
}
