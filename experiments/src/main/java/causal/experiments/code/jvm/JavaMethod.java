package causal.experiments.code.jvm;

import java.net.URI;
import java.net.URISyntaxException;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * A method as the agent describes it.
 *
 * @param className with dots
 * @param source the package's folders and the file's name; empty if the class does not say
 * @param origin the jar or folder that the class came from; else a URL, or empty
 * @param lines by the bytecode index at which each starts
 */
record JavaMethod(
        String className,
        String function,
        String source,
        String origin,
        boolean isPlatform,
        NavigableMap<Integer, Integer> lines) {
    private static final int FIELDS = 7;
    private static final int LARGEST_INDEX = 0xffff;
    /** The JDK, and the copy of ASM that rewrites classes for us. */
    private static final Pattern PLATFORM_ORIGIN =
            Pattern.compile("boot|jrt:/(java|jdk)\\..*|.*/rocprof-sys-causal/asm(-tree)?\\.jar");
    /** Other languages' runtimes, the build tools that start programs, generated glue, and our own library. */
    private static final Pattern PLATFORM_CLASS = Pattern.compile(
            "(jdk|sun|com\\.sun\\.proxy|kotlin|scala|org\\.gradle"
                    + "|org\\.apache\\.maven|org\\.codehaus\\.plexus|causal\\.progress|causal\\.experiments\\.code\\.jvm)\\..*");
    /** The JVM appends an address to the name of a hidden class, and a counter to that of a lambda's. */
    private static final Pattern UNSTABLE_ENDING = Pattern.compile("(?:(?<=\\$\\$Lambda)\\$\\d+)?[./]0x\\p{XDigit}+$");

    /** Empty for a text that describes none. */
    static Optional<JavaMethod> parse(String text) {
        String[] fields = text.split("\n", FIELDS);
        if (fields.length < FIELDS || !fields[0].matches("L.+;")) return Optional.empty();
        String owner = UNSTABLE_ENDING
                .matcher(fields[0].substring(1, fields[0].length() - 1))
                .replaceFirst("");
        String className = owner.replace('/', '.');
        try {
            NavigableMap<Integer, Integer> lines = lines(fields[5]);
            if (fields[3].endsWith(".kt")) KotlinLines.mend(lines, pathOf(fields[4]), owner);
            return Optional.of(new JavaMethod(
                    className,
                    MethodNames.function(owner, fields[1], fields[2]),
                    fields[3].isEmpty() ? "" : MethodNames.sourcePath(owner, fields[3]),
                    pathOf(fields[4]),
                    PLATFORM_ORIGIN.matcher(fields[4]).matches()
                            || PLATFORM_CLASS.matcher(className).matches()
                            || className.endsWith("$$Lambda"),
                    lines));
        } catch (IllegalArgumentException | IndexOutOfBoundsException scribbledOn) {
            return Optional.empty();
        }
    }

    private static NavigableMap<Integer, Integer> lines(String pairs) {
        var lines = new TreeMap<Integer, Integer>();
        String[] numbers = pairs.split(" ", -1);
        for (int i = 0; i + 1 < numbers.length; i += 2) {
            int index = Integer.parseInt(numbers[i]);
            if (index >= 0 && index <= LARGEST_INDEX) lines.put(index, Integer.parseInt(numbers[i + 1]));
        }
        return lines;
    }

    private static String pathOf(String url) {
        try {
            String path = url.startsWith("file:") ? new URI(url).getPath() : null;
            return path == null ? url : path;
        } catch (URISyntaxException e) {
            return url.substring("file:".length());
        }
    }
}
