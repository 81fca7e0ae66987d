package causal.core;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.URI;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;

/**
 * Paths to and from {@link NativeText}. A Path holds any bytes, but {@code Path.of(String)}, {@code toString} and
 * {@code toFile} lose those that are not UTF-8. Only a URI carries them in and out.
 */
public final class NativePaths {
    private static final Path ROOT = Path.of("/");
    private static final Path HERE = workingFolder();

    private NativePaths() {}

    /** As {@code Path.of}. */
    public static Path of(String text) {
        if (!NativeText.hasRawBytes(text) || text.contains("\0")) return Path.of(text);
        Path path = Path.of(text.startsWith("/") ? "/" : "");
        for (String name : text.split("/", -1)) {
            if (name.isEmpty()) continue;
            String escaped = HexFormat.of().withPrefix("%").formatHex(NativeText.bytes(name));
            path = path.resolve(Path.of(URI.create("file:///" + escaped)).getFileName());
        }
        return path;
    }

    /** A file that the user named, which may be relative to the working folder. */
    public static Path named(String text) {
        return HERE.resolve(of(text));
    }

    /** As {@code toString}. */
    public static String text(Path path) {
        String plain = path.toString();
        if (plain.indexOf('\uFFFD') < 0 && !NativeText.hasRawBytes(plain)) return plain;
        String escaped =
                ROOT.resolve(path).toUri().getRawPath().replace("+", "%2B").replaceFirst("/$", "");
        String whole = NativeText.of(URLDecoder.decode(escaped, ISO_8859_1).getBytes(ISO_8859_1));
        return path.isAbsolute() ? whole : whole.substring(1);
    }

    /** Empty if relative paths work. Java resolves them against its own decoding of the folder's name. */
    private static Path workingFolder() {
        Path relative = Path.of("");
        try {
            Path real = Files.readSymbolicLink(Path.of("/proc/self/cwd"));
            return real.toString().indexOf('\uFFFD') < 0 ? relative : real;
        } catch (IOException e) {
            return relative;
        }
    }
}
