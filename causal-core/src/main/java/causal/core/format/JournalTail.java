package causal.core.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import causal.core.RunInfo;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Function;

/** Reads a journal's newest runs, at a cost that does not grow with the journal. */
final class JournalTail {
    /** Some thousands of experiments, which is as many as steer a run. */
    private static final int BYTES = 2 << 20;

    private static final int SEARCHED_STRETCHES = 32;
    private static final String HEADER = "\n" + JournalReader.OWN_HEADER;

    private JournalTail() {}

    /** Of a last run that is longer than the tail, it reads the beginning, where its names are defined. */
    static void read(Path journal, Function<RunInfo, Optional<RunSink>> sinks) {
        try (FileChannel file = FileChannel.open(journal)) {
            var reader = new JournalReader(journal, sinks, new Pool(), new Damage());
            reader.read(new Lines(from(file, start(file))), BYTES);
        } catch (IOException e) {
            throw FileErrors.unreadable(journal, e);
        } catch (Limits.Exceeded e) {
            throw FileErrors.tooLarge(journal, e);
        }
    }

    private static long start(FileChannel file) throws IOException {
        long start = file.size();
        if (start <= BYTES) return 0;
        for (int searched = 0; searched < SEARCHED_STRETCHES && start > 0; searched++) {
            start = Math.max(0, start - BYTES);
            String bytes = new String(from(file, start).readNBytes(BYTES + HEADER.length()), ISO_8859_1);
            int header = searched == 0 ? bytes.indexOf(HEADER) : bytes.lastIndexOf(HEADER);
            if (header >= 0) return start + header;
        }
        return 0;
    }

    private static InputStream from(FileChannel file, long offset) throws IOException {
        return Channels.newInputStream(file.position(offset));
    }
}
