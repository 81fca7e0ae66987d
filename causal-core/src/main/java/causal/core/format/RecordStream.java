package causal.core.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;

/** Reads one {@link JournalEncoder}'s lines as they arrive, in pieces of any size. Damaged records are skipped. */
public final class RecordStream {
    private final ByteArrayOutputStream line = new ByteArrayOutputStream();
    private final RunSink sink;
    private final Pool pool;
    private final JournalDecoder decoder;

    public RecordStream(RunSink sink) {
        this(sink, new Pool());
    }

    private RecordStream(RunSink sink, Pool pool) {
        this.sink = sink;
        this.pool = pool;
        decoder = new JournalDecoder(sink, pool);
    }

    /** For another encoder's lines. What both have spelled, such as a stack, is kept only once. */
    public RecordStream another() {
        return new RecordStream(sink, pool);
    }

    public void accept(ByteBuffer bytes) {
        while (bytes.hasRemaining()) {
            byte next = bytes.get();
            if (next != '\n' && line.size() < Limits.LINE_BYTES) line.write(next);
            if (next != '\n') continue;
            try {
                Fields record = Json.line(line.toString(UTF_8));
                decoder.accept(record.text("type"), record, 0);
            } catch (IllegalArgumentException | Limits.Exceeded e) {
                // It has passed through the program's memory.
            }
            line.reset();
        }
    }
}
