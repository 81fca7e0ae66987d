package causal.core.format;

import causal.core.RunInfo;
import causal.core.UserError;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Hands each line of a journal to the decoder of its run. */
final class JournalReader {
    private static final String OWN_RECORD = "{\"type\":\"";
    static final String OWN_HEADER = OWN_RECORD + "run\"";

    private final Map<String, Optional<JournalDecoder>> byId = new HashMap<>();
    private final Map<String, Optional<JournalDecoder>> byShortId = new HashMap<>();
    private final Path file;
    private final Function<RunInfo, Optional<RunSink>> sinks;
    private final Pool pool;
    private final Damage damage;
    private boolean anyWanted;

    /** The function is asked once for each run, and gives nothing for a run that is not wanted. */
    JournalReader(Path file, Function<RunInfo, Optional<RunSink>> sinks, Pool pool, Damage damage) {
        this.file = file;
        this.sinks = sinks;
        this.pool = pool;
        this.damage = damage;
    }

    /** Reads the lines that start at or before an offset. */
    void read(Lines lines, long lastOffset) throws IOException {
        for (String line = lines.next(); line != null && lines.offset() <= lastOffset; line = lines.next()) {
            // A check of the version alone must not pay for parsing the records.
            if (!anyWanted && !byId.isEmpty() && line.startsWith(OWN_RECORD) && !line.startsWith(OWN_HEADER)) continue;
            if (accepts(line, lines)) continue;
            // Joining files with cat puts a whole record right behind a cut one. Inside text, its quotes are escaped.
            int last = line.lastIndexOf(OWN_RECORD);
            if (last > 0) accepts(line.substring(last), lines);
        }
    }

    private boolean accepts(String line, Lines lines) {
        try {
            accept(Json.line(line), lines.offset());
            return true;
        } catch (IllegalArgumentException e) {
            damage.skip(lines.number(), e);
            return false;
        }
    }

    private void accept(Fields record, long offset) {
        String type = record.text("type");
        if (type.equals("run")) begin(record);
        if (!record.has("run")) return;
        String run = record.text("run");
        if (!byShortId.containsKey(run)) throw new IllegalArgumentException("the first line of its run is missing");
        byShortId.get(run).ifPresent(decoder -> decoder.accept(type, record, offset));
    }

    private void begin(Fields header) {
        long version = header.whole("version");
        if (version > JournalEncoder.VERSION) {
            throw new UserError(
                    "%s was written by a newer release: its format is version %s, and this release reads version %s."
                            .formatted(FileErrors.shown(file), version, JournalEncoder.VERSION),
                    "Upgrade rocprof-sys-causal, or profile into another file with -o NAME.");
        }
        String shortId = header.text("run");
        RunInfo info = JournalDecoder.header(header);
        // A header may be repeated.
        Optional<JournalDecoder> decoder =
                byId.computeIfAbsent(info.id(), id -> sinks.apply(info).map(sink -> new JournalDecoder(sink, pool)));
        anyWanted |= decoder.isPresent();
        byShortId.put(shortId, decoder);
    }
}
