package causal.experiments.code.jvm;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.tree.ClassNode;

/**
 * Kotlin numbers the lines of inlined functions past the file's end, and a source map in the class leads back to the
 * call. A running JVM has dropped that map, so it is read from the class's file.
 */
final class KotlinLines {
    private static final Pattern MAPPING =
            Pattern.compile("(?m)^(\\d{1,5})(?:#\\d+)?(?:,(\\d{1,5}))?:(\\d{1,5})(?:,(\\d{1,5}))?$");

    private KotlinLines() {}

    /** Changes the values of {@code lines}. They stay as they are if the class cannot be read. */
    static void mend(Map<Integer, Integer> lines, String origin, String owner) {
        String sourceMap = sourceMap(origin, owner);
        int stratum = sourceMap.indexOf("*S KotlinDebug");
        if (stratum < 0) return;
        for (Matcher mapping = MAPPING.matcher(sourceMap.substring(stratum)); mapping.find(); ) {
            int call = Integer.parseInt(mapping.group(1));
            int count = Integer.parseInt(Objects.requireNonNullElse(mapping.group(2), "1"));
            int first = Integer.parseInt(mapping.group(3));
            int step = Integer.parseInt(Objects.requireNonNullElse(mapping.group(4), "1"));
            lines.replaceAll((index, line) ->
                    line >= first && line - first < (long) count * step ? call + (line - first) / step : line);
        }
    }

    private static String sourceMap(String origin, String owner) {
        if (!origin.startsWith("/")) return "";
        try (var files = new URLClassLoader(new URL[] {Path.of(origin).toUri().toURL()}, null);
                InputStream in = files.getResourceAsStream(owner + ".class")) {
            var type = new ClassNode();
            if (in != null) new ClassReader(in).accept(type, ClassReader.SKIP_CODE);
            return Objects.requireNonNullElse(type.sourceDebug, "");
        } catch (IOException | IllegalArgumentException | IndexOutOfBoundsException e) {
            return "";
        }
    }
}
