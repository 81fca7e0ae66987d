package causal.core.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;

/**
 * Refuses huge files that are past a limit without parsing them, which would take minutes and gigabytes. It counts the
 * marks of records, and errs low: the readers' own counts have the last word.
 */
final class LimitScan {
    /** No format spells a name's record in fewer bytes, so smaller input is within the limits. */
    private static final long LEAST_BYTES = 12L * Limits.DISTINCT_NAMES;

    private static final int CHUNK_BYTES = 1 << 18;
    /** A record's mark and the start of its name lie within this. */
    private static final int OVERLAP_BYTES = 1024;

    private static final int HASH_BITS = 28;

    /** A record that starts so names something after its field, up to a tab, a comma or the line's end. */
    private record Naming(String mark, String field, int kind) {}

    private static final int NAME = 0;
    private static final int LOCATION = 1;
    private static final int STACK = 2;

    private final BitSet hashes = new BitSet();
    private long names;
    private long experiments;

    /** A pipe cannot be read twice, and a file that cannot be read is left to its reader. */
    static void check(List<Path> files) {
        List<Path> regular = files.stream().filter(Files::isRegularFile).toList();
        var scan = new LimitScan();
        try {
            long bytes = 0;
            for (Path file : regular) bytes += Files.size(file);
            if (bytes < LEAST_BYTES) return;
            for (Path file : regular) {
                try (InputStream in = Files.newInputStream(file)) {
                    scan.add(in, Format.of(file));
                } catch (Limits.Exceeded e) {
                    throw FileErrors.tooLarge(file, e);
                }
            }
        } catch (IOException leftToReader) {
            // Its message names the file.
        }
    }

    void add(InputStream in, Format format) throws IOException {
        if (!format.isProfile()) return;
        byte[] chunk = new byte[CHUNK_BYTES];
        for (int kept = 0, length = CHUNK_BYTES; length == CHUNK_BYTES; kept = OVERLAP_BYTES) {
            System.arraycopy(chunk, CHUNK_BYTES - kept, chunk, 0, kept);
            length = kept + in.readNBytes(chunk, kept, CHUNK_BYTES - kept);
            int end = length == CHUNK_BYTES ? length - OVERLAP_BYTES : length;
            count(new String(chunk, 0, length, ISO_8859_1), end, format);
            Limits.checkExperiments(experiments);
            Limits.checkNames(names);
        }
    }

    private void count(String text, int end, Format format) {
        String mark = experimentMark(format);
        for (int at = text.indexOf(mark); at >= 0 && at < end; at = text.indexOf(mark, at + 1)) experiments++;
        for (Naming naming : namings(format)) {
            for (int at = text.indexOf(naming.mark); at >= 0 && at < end; at = text.indexOf(naming.mark, at + 1)) {
                int field = text.indexOf(naming.field, at);
                if (field >= 0) remember(text, field + naming.field.length(), naming.kind);
            }
        }
    }

    private void remember(String text, int from, int kind) {
        int end = Math.min(text.length(), from + OVERLAP_BYTES / 2);
        long hash = (long) kind << 16;
        for (int at = from; at < end && "\t,\r\n".indexOf(text.charAt(at)) < 0; at++) {
            hash = (hash ^ (hash >>> 32) ^ text.charAt(at)) * 0x9E3779B97F4A7C15L;
        }
        int bit = (int) (hash >>> (Long.SIZE - HASH_BITS));
        if (!hashes.get(bit)) names++;
        hashes.set(bit);
    }

    private static String experimentMark(Format format) {
        return switch (format) {
            case COZ_TEXT -> "experiment\t";
            case AMD_JSON -> "\"virtual_speedup\"";
            default -> "\"type\":\"experiment\"";
        };
    }

    /** Another tool's sample is a name and a stack. A journal's runs number theirs afresh, and may share them. */
    private static List<Naming> namings(Format format) {
        return switch (format) {
            case COZ_TEXT ->
                List.of(
                        field("location=", NAME),
                        field("location=", STACK),
                        field("selected=", NAME),
                        field("name=", NAME));
            case COZ_JSON_LINES ->
                List.of(
                        field("\"location\"", NAME),
                        field("\"location\"", STACK),
                        field("\"selected\"", NAME),
                        field("\"name\"", NAME));
            case AMD_JSON ->
                List.of(
                        field("\"location\"", NAME),
                        field("\"location\"", STACK),
                        field("\"func\"", NAME),
                        field("\"dfunc\"", NAME));
            default ->
                List.of(
                        new Naming("\"type\":\"name\"", "\"text\"", NAME),
                        new Naming("\"type\":\"location\"", "\"id\"", LOCATION),
                        new Naming("\"type\":\"stack\"", "\"id\"", STACK));
        };
    }

    private static Naming field(String key, int kind) {
        return new Naming(key, key, kind);
    }
}
