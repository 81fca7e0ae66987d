package causal.core;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.regex.Pattern;

/**
 * The one conversion between text and the bytes of arguments, variables, paths and names, which Linux does not require
 * to be UTF-8. A byte that is not UTF-8 becomes the private character U+EF00 plus its value, and turns back into that
 * byte. Unlike a lone surrogate, such a character passes through every file and library as it is.
 */
public final class NativeText {
    private static final int BYTE_ZERO = 0xEF00;
    private static final Pattern RAW_BYTE = Pattern.compile("[\\uEF80-\\uEFFF]");

    private NativeText() {}

    public static String of(byte[] bytes) {
        String plain = new String(bytes, UTF_8);
        if (plain.indexOf('\uFFFD') < 0 && !hasRawBytes(plain)) return plain;
        CharsetDecoder decoder = UTF_8.newDecoder();
        var text = new StringBuilder();
        CharBuffer valid = CharBuffer.allocate(bytes.length);
        for (ByteBuffer rest = ByteBuffer.wrap(bytes); rest.hasRemaining(); ) {
            decoder.decode(rest, valid.clear(), true);
            // The private characters themselves go byte by byte, or two names would become one.
            text.append(RAW_BYTE.matcher(valid.flip()).replaceAll(own -> byteByByte(own.group())));
            if (rest.hasRemaining()) text.append(standIn(rest.get()));
        }
        return text.toString();
    }

    public static byte[] bytes(String text) {
        var bytes = new ByteArrayOutputStream();
        int from = 0;
        for (var raw = RAW_BYTE.matcher(text); raw.find(); from = raw.end()) {
            bytes.writeBytes(text.substring(from, raw.start()).getBytes(UTF_8));
            bytes.write(text.charAt(raw.start()) - BYTE_ZERO);
        }
        bytes.writeBytes(text.substring(from).getBytes(UTF_8));
        return bytes.toByteArray();
    }

    /** For people: a byte that is not UTF-8 reads as {@code \xF6}. */
    public static String legible(String text) {
        if (!hasRawBytes(text)) return text;
        return RAW_BYTE.matcher(text)
                .replaceAll(raw -> "\\\\x%02X".formatted(raw.group().charAt(0) - BYTE_ZERO));
    }

    /** The arguments of {@code main} as they were given. The JVM has replaced the bytes that are not UTF-8. */
    public static String[] arguments(String[] decoded) {
        try {
            String[] words =
                    Files.readString(Path.of("/proc/self/cmdline"), ISO_8859_1).split("\0", -1);
            return Arrays.stream(words, words.length - 1 - decoded.length, words.length - 1)
                    .map(word -> of(word.getBytes(ISO_8859_1)))
                    .toArray(String[]::new);
        } catch (IOException e) {
            return decoded;
        }
    }

    static boolean hasRawBytes(String text) {
        for (int at = 0; at < text.length(); at++) {
            if ((text.charAt(at) & 0xFF80) == BYTE_ZERO + 0x80) return true;
        }
        return false;
    }

    private static String byteByByte(String text) {
        var standIns = new StringBuilder();
        for (byte each : text.getBytes(UTF_8)) standIns.append(standIn(each));
        return standIns.toString();
    }

    private static char standIn(byte raw) {
        return (char) (BYTE_ZERO + Byte.toUnsignedInt(raw));
    }
}
