package causal.core.format;

import static causal.core.format.FileErrors.reason;
import static causal.core.format.FileErrors.shown;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import causal.core.UserError;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;

/**
 * The files of one output: a journal, and the two exports made from it.
 *
 * @param folder the one named {@code causal}
 * @param name of each file, without its extension
 */
public record OutputFiles(Path folder, String name) {
    private static final String CHOOSE_ANOTHER = "Set ROCPROFSYS_OUTPUT_PATH to a folder that you can write to.";

    public Path journal() {
        return folder.resolve(name + ".jsonl");
    }

    public Path coz() {
        return folder.resolve(name + ".coz");
    }

    public Path json() {
        return folder.resolve(name + ".json");
    }

    /** Creates the folder and the journal, or says with a {@link UserError} why no results could be kept there. */
    public void prepare() {
        try {
            Files.createDirectories(folder);
            if (!Files.isWritable(folder)) throw new AccessDeniedException(folder.toString());
            if (Files.exists(journal())) {
                checkJournal();
            } else {
                keepAside(coz());
                keepAside(json());
            }
            FileChannel.open(journal(), CREATE, APPEND).close();
        } catch (IOException e) {
            throw new UserError("cannot write to " + shown(folder) + ": " + reason(e) + ".", CHOOSE_ANOTHER);
        }
    }

    /** Removes the journal and its exports, but no file of those names that holds something else. */
    public void reset() {
        try {
            for (Path file : List.of(coz(), json(), journal())) {
                if (Files.isRegularFile(file) && Format.of(file) != Format.OTHER) Files.deleteIfExists(file);
                Files.deleteIfExists(partial(file));
            }
        } catch (IOException e) {
            throw new UserError("cannot reset " + shown(folder) + ": " + reason(e) + ".", CHOOSE_ANOTHER);
        }
    }

    /** Rewrites both exports from the runs of the newest build. A failure leaves the old ones as they were. */
    public void export() throws IOException {
        try (FileChannel journal = FileChannel.open(journal(), CREATE, READ, WRITE)) {
            FileLocks.EXPORT.holding(journal, () -> exportFrom(journal));
        }
    }

    /** Appends one run to a profile in Coz's text or JSON Lines, as {@code coz run} does. */
    public void appendCoz(String runId, Path target, boolean jsonLines) throws IOException {
        var lines = new ByteArrayOutputStream();
        // Coz's viewers tell the form from the first line, so a file keeps the form it has.
        Format existing = Files.isRegularFile(target) ? Format.of(target) : Format.EMPTY;
        boolean asJson = existing == Format.COZ_JSON_LINES || (jsonLines && existing != Format.COZ_TEXT);
        try (FileChannel journal = FileChannel.open(journal())) {
            new Exporter(journal(), journal).exportRun(runId, new CozExport(lines, asJson));
        }
        if (Files.exists(target) && !Files.isRegularFile(target)) {
            Files.write(target, lines.toByteArray(), APPEND);
        } else {
            try (var file = new JournalFile(target)) {
                file.append(lines.toByteArray());
            }
        }
        // A report without a path takes the newest profile, and the journal holds more than its export.
        Files.setLastModifiedTime(journal(), FileTime.from(Instant.now()));
    }

    private void exportFrom(FileChannel journal) throws IOException {
        try {
            try (OutputStream coz = Files.newOutputStream(partial(coz()));
                    OutputStream json = Files.newOutputStream(partial(json()))) {
                new Exporter(journal(), journal)
                        .exportNewestBuild(List.of(new CozExport(coz, false), new AmdExport(json)));
            }
            Files.move(partial(json()), json(), ATOMIC_MOVE);
            Files.move(partial(coz()), coz(), ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(partial(coz()));
            Files.deleteIfExists(partial(json()));
        }
    }

    private void checkJournal() {
        Format format = Profiles.readFile(journal(), run -> false, new ProfileBuilder(), new Pool());
        if (format != Format.JOURNAL && format != Format.EMPTY) {
            throw new UserError(
                    shown(journal()) + " is in the way: it is not a journal of rocprof-sys-causal.",
                    "Move it, or choose another name with -o NAME.");
        }
    }

    /** An export without a journal came from elsewhere, such as AMD's tool, and could not be made again. */
    private static void keepAside(Path export) throws IOException {
        if (!Files.exists(export)) return;
        Path backup = export.resolveSibling(export.getFileName() + ".old");
        for (int n = 2; Files.exists(backup); n++) backup = export.resolveSibling(export.getFileName() + ".old" + n);
        try {
            Files.move(export, backup);
        } catch (IOException e) {
            // Another launcher may have moved it first.
            if (Files.exists(export)) throw e;
        }
    }

    private static Path partial(Path file) {
        return file.resolveSibling("." + file.getFileName() + ".part");
    }
}
