package causal.core.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import java.util.regex.Pattern;
import org.apache.commons.io.input.BOMInputStream;

/** Profiles and config files are UTF-8. Other bytes are a {@link CharacterCodingException}, never a guess. */
public final class TextFiles {
    public static final String CONVERT = "Save it as UTF-8, or convert it: iconv -f UTF-16 -t UTF-8, or -f LATIN1.";

    private static final Pattern NOT_ASCII = Pattern.compile("[^\\x01-\\x7F]+");

    private TextFiles() {}

    public static Reader reader(InputStream in) throws IOException {
        return new InputStreamReader(withoutMark(in), UTF_8.newDecoder());
    }

    /** Only the ASCII among the bytes. It tells a file's format, so that the right reader can object to the rest. */
    public static String asciiIn(byte[] bytes) {
        return NOT_ASCII.matcher(new String(bytes, ISO_8859_1)).replaceAll("").strip();
    }

    static BOMInputStream withoutMark(InputStream in) throws IOException {
        return BOMInputStream.builder().setInputStream(in).get();
    }
}
