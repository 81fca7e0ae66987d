package causal.core.format;

import causal.core.Binary;
import causal.core.Experiment;
import causal.core.Joined;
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
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Appends one run to a journal, each record at once. Several launchers may share the file. A call that fails, as on a
 * full disk, keeps its record, and the first call that finds room writes all that were kept, in order.
 */
public final class JournalWriter implements Closeable {
    /** Measurements that would make the kept records longer than this are lost. */
    public static final int KEPT_BYTES = 16 << 20;

    /** Past this many, the ids start again, so that a long run's memory is bounded. */
    private static final int MOST_DEFINITIONS = 100_000;

    private interface Encoding {
        void into(JournalEncoder encoder) throws IOException;
    }

    private record Kept(Encoding encoding, Loss ifLost, int bytes) {}

    private final Path path;
    private final RunInfo run;
    private final SpareRoom spareRoom;
    private final Queue<Kept> kept = new ArrayDeque<>();
    private @Nullable JournalFile file;
    private boolean fileHasHeader;
    /** Null whenever the file may lack something that the encoder takes for defined. */
    private @Nullable JournalEncoder encoder;
    /** Only measures the kept records. They are spelt when written, since the file may be another one by then. */
    private @Nullable JournalEncoder ruler;

    private long keptBytes;
    private long writtenBytes;
    private Loss lost = Loss.NONE;
    private Loss lostAndSaid = Loss.NONE;
    private boolean closed;

    private JournalWriter(Path path, RunInfo run) {
        this.path = path;
        this.run = run;
        spareRoom = new SpareRoom(path);
    }

    public static JournalWriter open(Path journal, RunInfo run) {
        var writer = new JournalWriter(journal, run);
        try {
            writer.flush();
        } catch (IOException e) {
            // The first record tries again, and its caller hears the cause.
        }
        return writer;
    }

    public void describe(LocationInfo info) throws IOException {
        write(lines -> lines.source(info));
    }

    public void append(Experiment experiment) throws IOException {
        write(lines -> lines.experiment(experiment), Loss.EXPERIMENT, KEPT_BYTES);
    }

    public void append(Tally tally) throws IOException {
        write(lines -> lines.tally(tally), Loss.OTHER_RECORD, KEPT_BYTES);
    }

    public void append(Reading reading) throws IOException {
        write(lines -> lines.reading(reading), Loss.OTHER_RECORD, KEPT_BYTES);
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

    public void binary(Binary binary) throws IOException {
        write(lines -> lines.binary(binary));
    }

    public void joined(Joined all) throws IOException {
        write(lines -> lines.joined(all));
    }

    /** Writes the records that were kept, or throws the reason why it still cannot. */
    public synchronized void flush() throws IOException {
        if (!fileHasHeader) put(headerOnly -> {});
        while (!kept.isEmpty()) {
            put(kept.element().encoding());
            keptBytes -= kept.remove().bytes();
        }
        ruler = null;
        sayWhatWasLost();
    }

    public synchronized long keptBytes() {
        return keptBytes;
    }

    /** Of this run alone. */
    public synchronized long writtenBytes() {
        return writtenBytes;
    }

    /** Final once the writer is closed. */
    public synchronized Loss lost() {
        return lost;
    }

    /** Tries once more. What is still refused is lost, and the journal is told how much if it can be. */
    @Override
    public synchronized void close() throws IOException {
        if (closed) return;
        closed = true;
        try (spareRoom) {
            flush();
        } catch (IOException stillRefused) {
            while (!kept.isEmpty()) lost = lost.plus(kept.remove().ifLost());
            sayWhatWasLost();
            throw stillRefused;
        } finally {
            if (file != null) file.close();
        }
    }

    /** For records that describe the run. Their number does not grow with its length, so all are kept. */
    private void write(Encoding record) throws IOException {
        write(record, Loss.OTHER_RECORD, Long.MAX_VALUE);
    }

    private synchronized void write(Encoding record, Loss ifLost, long mostKeptBytes) throws IOException {
        if (closed) throw new ClosedChannelException();
        try {
            flush();
            put(record);
        } catch (IOException refused) {
            if (ruler == null) ruler = new JournalEncoder(run.id());
            record.into(ruler);
            int bytes = ruler.take().length;
            if (keptBytes + bytes > mostKeptBytes) {
                lost = lost.plus(ifLost);
            } else {
                kept.add(new Kept(record, ifLost, bytes));
                keptBytes += bytes;
            }
            throw refused;
        }
    }

    private void sayWhatWasLost() throws IOException {
        if (lost.equals(lostAndSaid)) return;
        put(lines -> lines.lost(lost));
        lostAndSaid = lost;
    }

    private void put(Encoding record) throws IOException {
        JournalEncoder lines = encoder;
        encoder = null;
        if (file == null || !file.isIntact()) {
            if (file != null) file.close();
            fileHasHeader = false;
            Files.createDirectories(path.toAbsolutePath().getParent());
            file = new JournalFile(path);
            lines = null;
        }
        if (lines == null || lines.definitions() > MOST_DEFINITIONS) lines = new JournalEncoder(run.id());
        if (!fileHasHeader) lines.header(run);
        record.into(lines);
        byte[] bytes = lines.take();
        file.append(bytes);
        writtenBytes += bytes.length;
        fileHasHeader = true;
        encoder = lines;
    }
}
