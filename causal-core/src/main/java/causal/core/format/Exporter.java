package causal.core.format;

import causal.core.Builds;
import causal.core.Experiment;
import causal.core.RunInfo;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * Streams a journal into exports. Runs may be interleaved there, so a first pass finds each run and a second reads its
 * stretch of the file. Both use the one channel, since closing another would drop the process's locks.
 */
final class Exporter {
    private final Path path;
    private final FileChannel journal;
    private final Pool pool = new Pool();
    private final List<RunSummary> runs = new ArrayList<>();
    private final Set<String> earlierExports = new HashSet<>();

    Exporter(Path path, FileChannel journal) throws IOException {
        this.path = path;
        this.journal = journal;
        read(0, Long.MAX_VALUE, info -> {
            var run = new RunSummary(info, earlierExports);
            runs.add(run);
            return Optional.of(run);
        });
        runs.sort(Comparator.comparingLong(run -> run.info().startEpochNanos()));
    }

    boolean hasRuns() {
        return !runs.isEmpty();
    }

    /** Whether the file is, to the byte, an export that was made from this journal. */
    boolean made(Path export) {
        return earlierExports.contains(Overwriting.checksum(export));
    }

    /** The record that lets a later exporter know the file. */
    byte[] claim(Path export) throws IOException {
        var lines = new JournalEncoder(runs.get(runs.size() - 1).info().id());
        lines.text("export", Overwriting.checksum(export));
        return lines.take();
    }

    void exportNewestBuild(List<Export> exports) throws IOException {
        Set<RunInfo> newest =
                Set.copyOf(Builds.newest(runs.stream().map(RunSummary::info).toList()));
        for (RunSummary run : runs) {
            if (newest.contains(run.info())) export(run, exports);
        }
        for (Export export : exports) export.finish();
    }

    void exportRun(String id, Export export) throws IOException {
        for (RunSummary run : runs) {
            if (run.info().id().equals(id)) export(run, List.of(export));
        }
        export.finish();
    }

    private void export(RunSummary run, List<Export> exports) throws IOException {
        for (Export export : exports) export.beginRun(run);
        RunSink sink = new RunSink() {
            @Override
            public void experiment(Experiment experiment) {
                if (!RunSummary.isExported(experiment)) return;
                try {
                    for (Export export : exports) export.experiment(run, experiment);
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            }
        };
        read(
                run.firstOffset(),
                run.lastOffset(),
                info -> info.id().equals(run.info().id()) ? Optional.of(sink) : Optional.empty());
        for (Export export : exports) export.endRun(run);
    }

    private void read(long firstOffset, long lastOffset, Function<RunInfo, Optional<RunSink>> sinks)
            throws IOException {
        var lines = new Lines(Channels.newInputStream(journal.position(firstOffset)));
        try {
            new JournalReader(path, sinks, pool, new Damage()).read(lines, lastOffset - firstOffset);
        } catch (UncheckedIOException e) {
            throw e.getCause();
        } catch (Limits.Exceeded e) {
            throw FileErrors.tooLarge(path, e);
        }
    }
}
