package causal.core.format;

import static causal.core.format.FileErrors.reason;
import static causal.core.format.FileErrors.shown;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.nio.file.attribute.PosixFilePermission.OWNER_READ;
import static java.nio.file.attribute.PosixFilePermission.OWNER_WRITE;

import causal.core.NativePaths;
import causal.core.UserError;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The files of one output: a journal, and the two exports made from it.
 *
 * @param folder the one named {@code causal}
 * @param name of each file, without its extension
 */
public record OutputFiles(Path folder, String name) {
    private static final String CHOOSE_ANOTHER = "Set ROCPROFSYS_OUTPUT_PATH to a folder that you can write to.";

    public Path journal() {
        return folder.resolve(NativePaths.of(name + ".jsonl"));
    }

    public Path coz() {
        return folder.resolve(NativePaths.of(name + ".coz"));
    }

    public Path json() {
        return folder.resolve(NativePaths.of(name + ".json"));
    }

    /**
     * Creates the folder and the journal, or says with a {@link UserError} why no results could be kept there. It changes
     * nothing that exists.
     */
    public void prepare() {
        try {
            Files.createDirectories(folder);
            FileErrors.checkWritable(folder);
            if (Files.exists(journal())) checkJournal();
            FileChannel.open(journal(), CREATE, APPEND).close();
        } catch (IOException e) {
            throw new UserError("cannot write to " + shown(folder) + ": " + reason(e) + ".", CHOOSE_ANOTHER);
        }
    }

    /** Takes the files that exist already out of other users' reach, or says with a {@link UserError} why it cannot. */
    public void closeToOtherUsers(int ownUser) {
        for (Path file : List.of(journal(), coz(), json())) {
            try {
                if (!Files.isRegularFile(file)) continue;
                if (!Files.getAttribute(file, "unix:uid").equals(ownUser))
                    throw new UserError(shown(file) + " belongs to another user, who could read it.", CHOOSE_ANOTHER);
                Files.setPosixFilePermissions(file, Set.of(OWNER_READ, OWNER_WRITE));
            } catch (IOException e) {
                throw new UserError(
                        "cannot keep other users from reading " + shown(file) + ": " + reason(e) + ".", CHOOSE_ANOTHER);
            }
        }
    }

    /** Removes the journal and the exports that were made from it, but no other file of those names. */
    public void reset() {
        try {
            Set<String> exports = new HashSet<>();
            boolean isOurs = Files.isRegularFile(journal()) && holdsJournal();
            if (isOurs) JournalTail.read(journal(), run -> Optional.of(new RunSummary(run, exports)));
            for (Path file : List.of(coz(), json())) {
                if (exports.contains(Overwriting.checksum(file))) Files.deleteIfExists(file);
                Files.deleteIfExists(partial(file));
            }
            if (isOurs) Files.deleteIfExists(journal());
        } catch (IOException e) {
            throw new UserError("cannot reset " + shown(folder) + ": " + reason(e) + ".", CHOOSE_ANOTHER);
        }
    }

    /**
     * Rewrites both exports from the runs of the newest build. A failure leaves the old ones as they were.
     *
     * @return the new names of files that were in the way, and that were not made from this journal
     */
    public List<Path> export() throws IOException {
        var keptAside = new ArrayList<Path>();
        // Both stay open to the end, since closing either would drop the lock.
        try (var appending = new JournalFile(journal());
                FileChannel journal = FileChannel.open(journal(), READ, WRITE)) {
            FileLocks.EXPORT.holding(journal, () -> export(new Exporter(journal(), journal), appending, keptAside));
        }
        return keptAside;
    }

    /** Throws a {@link UserError} if a run of Coz's would spoil what the file holds. */
    public void checkCozTarget(Path target) {
        String remedy = "Move it, or name another file with -o.";
        try {
            if (!Files.isRegularFile(target)) return;
            boolean fits =
                    Set.of(Format.EMPTY, Format.COZ_TEXT, Format.COZ_JSON_LINES).contains(Format.of(target));
            if (fits && !(Files.exists(journal()) && Files.isSameFile(target, journal()))) return;
        } catch (IOException e) {
            throw new UserError("cannot read " + shown(target) + ": " + reason(e) + ".", remedy);
        }
        throw new UserError("will not add to " + shown(target) + ": it is not a Coz profile.", remedy);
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

    private void export(Exporter exporter, JournalFile journal, List<Path> keptAside) throws IOException {
        if (!exporter.hasRuns()) return;
        try {
            try (OutputStream coz = Files.newOutputStream(partial(coz()));
                    OutputStream json = Files.newOutputStream(partial(json()))) {
                exporter.exportNewestBuild(List.of(new CozExport(coz, false), new AmdExport(json)));
            }
            for (Path export : List.of(json(), coz())) journal.append(exporter.claim(partial(export)));
            for (Path export : List.of(json(), coz())) {
                if (Files.exists(export) && !exporter.made(export)) keptAside.add(keepAside(export));
                Files.move(partial(export), export, ATOMIC_MOVE);
            }
        } finally {
            Files.deleteIfExists(partial(coz()));
            Files.deleteIfExists(partial(json()));
        }
    }

    private boolean holdsJournal() throws IOException {
        return Set.of(Format.EMPTY, Format.JOURNAL).contains(Format.of(journal()));
    }

    /** A release never appends to a newer journal, so the newest runs have the highest version. */
    private void checkJournal() throws IOException {
        if (!holdsJournal()) {
            throw new UserError(
                    shown(journal()) + " is in the way: it is not a journal of rocprof-sys-causal.",
                    "Move it, or choose another name with -o NAME.");
        }
        JournalTail.read(journal(), run -> Optional.empty());
    }

    private static Path keepAside(Path export) throws IOException {
        Path backup = NativePaths.of(NativePaths.text(export) + ".old");
        for (int n = 2; Files.exists(backup); n++) backup = NativePaths.of(NativePaths.text(export) + ".old" + n);
        return Files.move(export, backup);
    }

    private static Path partial(Path file) {
        return file.resolveSibling(NativePaths.of("." + NativePaths.text(file.getFileName()) + ".part"));
    }
}
