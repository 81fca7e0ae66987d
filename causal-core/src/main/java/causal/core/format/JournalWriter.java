package causal.core.format;

import causal.core.Experiment;
import causal.core.Location;
import causal.core.LocationInfo;
import causal.core.Reading;
import causal.core.RunInfo;
import causal.core.Tally;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Appends one run to a journal, each record at once. Several launchers may share the file. A call that fails, as on a
 * full disk, loses its own record only, and later calls may succeed.
 */
public final class JournalWriter implements Closeable {
    private final Path path;
    private final RunInfo run;
    private JournalFile file;
    /** Null whenever the file may lack something that the encoder takes for defined. */
    private @Nullable JournalEncoder encoder;

    private boolean closed;

    private interface Encoding {
        void into(JournalEncoder encoder) throws IOException;
    }

    private JournalWriter(Path path, RunInfo run) throws IOException {
        this.path = path;
        this.run = run;
        this.file = new JournalFile(path);
    }

    public static JournalWriter open(Path journal, RunInfo run) throws IOException {
        var writer = new JournalWriter(journal, run);
        try {
            writer.write(headerOnly -> {});
        } catch (IOException e) {
            writer.close();
            throw e;
        }
        return writer;
    }

    public void describe(LocationInfo info) throws IOException {
        write(lines -> lines.source(info));
    }

    public void append(Experiment experiment) throws IOException {
        write(lines -> lines.experiment(experiment));
    }

    public void append(Tally tally) throws IOException {
        write(lines -> lines.tally(tally));
    }

    public void append(Reading reading) throws IOException {
        write(lines -> lines.reading(reading));
    }

    public void note(String text) throws IOException {
        write(lines -> lines.text("note", text));
    }

    /** Marks a progress point that the profiler added by itself. */
    public void automaticPoint(String name) throws IOException {
        write(lines -> lines.text("automatic-point", name));
    }

    /** Says which MPI ranks run a location. The last call in a run wins. */
    public void ranks(Location location, List<Integer> ranks) throws IOException {
        write(lines -> lines.ranks(location, ranks));
    }

    @Override
    public synchronized void close() throws IOException {
        closed = true;
        file.close();
    }

    private synchronized void write(Encoding record) throws IOException {
        if (closed) throw new ClosedChannelException();
        JournalEncoder lines = encoder;
        encoder = null;
        if (!file.isIntact()) {
            file.close();
            Files.createDirectories(path.toAbsolutePath().getParent());
            file = new JournalFile(path);
            lines = null;
        }
        if (lines == null) lines = new JournalEncoder(run);
        record.into(lines);
        file.append(lines.take());
        encoder = lines;
    }
}
