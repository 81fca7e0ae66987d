package causal.core.format;

import static causal.core.format.FileErrors.shown;

import causal.core.Profile;
import causal.core.Run;
import causal.core.RunInfo;
import causal.core.UserError;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Reads journals and the profiles of other tools. Bad input is a {@link UserError}. */
public final class Profiles {
    private static final String WHAT_TO_NAME =
            "Name an output folder, a journal (.jsonl), a Coz profile or AMD's experiments.json.";

    private Profiles() {}

    /** Merges files and output folders into one profile. */
    public static Profile read(List<Path> paths) {
        var files = new ArrayList<Path>();
        for (Path path : paths) {
            List<Path> found = Files.isDirectory(path) ? ProfileFinder.in(path) : List.of(path);
            if (found.isEmpty()) throw noProfileIn(path);
            files.addAll(found);
        }
        var profile = new ProfileBuilder();
        var pool = new Pool();
        for (Path file : ProfileFinder.withoutRepeats(files)) {
            Format format = readFile(file, run -> true, profile, pool);
            if (format == Format.EMPTY) throw new UserError(shown(file) + " is empty.", WHAT_TO_NAME);
            if (format == Format.OTHER) throw new UserError(shown(file) + " is not a causal profile.", WHAT_TO_NAME);
        }
        return profile.build();
    }

    /** The profile written last in the folder, or in an output folder below it. */
    public static Path newestUnder(Path folder) {
        return ProfileFinder.newest(folder).orElseThrow(() -> noProfileIn(folder));
    }

    /** Leaves out the runs of all builds but the newest. Imported runs name no build, and stay. */
    public static Profile newestBuild(Profile profile) {
        String newest = newestBuild(profile.runs().stream().map(Run::info).toList());
        List<Run> kept = profile.runs().stream()
                .filter(run -> belongsTo(newest, run.info()))
                .toList();
        var notes = new ArrayList<>(profile.notes());
        int leftOut = profile.runs().size() - kept.size();
        if (leftOut > 0) {
            notes.add(
                    leftOut == 1
                            ? "1 run of another build was left out."
                            : leftOut + " runs of other builds were left out.");
        }
        if (!newest.isEmpty()
                && kept.stream()
                        .anyMatch(run -> run.info().build().isEmpty()
                                && !run.experiments().isEmpty())) {
            notes.add("Runs whose build is unknown were pooled with those of the newest build.");
        }
        return new Profile(kept, profile.locations(), notes, profile.automaticPoints(), profile.ranks());
    }

    /** The earlier runs of one build under one scope, for a later run to continue from. */
    public static Profile history(Path journal, String build, String scope) {
        if (!Files.exists(journal)) return Profile.EMPTY;
        var profile = new ProfileBuilder();
        Predicate<RunInfo> same =
                run -> run.build().equals(Limits.fit(build)) && run.scope().equals(Limits.fit(scope));
        return readFile(journal, same, profile, new Pool()) == Format.JOURNAL ? profile.build() : Profile.EMPTY;
    }

    /** Of runs that come oldest first; empty when none names its build. */
    static String newestBuild(List<RunInfo> runs) {
        return runs.stream().map(RunInfo::build).reduce("", (older, newer) -> newer.isEmpty() ? older : newer);
    }

    static boolean belongsTo(String build, RunInfo run) {
        return run.build().isEmpty() || run.build().equals(build);
    }

    /** Opens the file once, so that it may be a pipe. */
    static Format readFile(Path file, Predicate<RunInfo> wanted, ProfileBuilder profile, Pool pool) {
        var damage = new Damage();
        try (InputStream opened = Files.newInputStream(file)) {
            var in = new PushbackInputStream(opened, Format.HEAD_BYTES);
            byte[] head = in.readNBytes(Format.HEAD_BYTES);
            in.unread(head);
            Format format = Format.of(head);
            switch (format) {
                case JOURNAL ->
                    new JournalReader(
                                    file, run -> Optional.of(run).filter(wanted).map(profile::begin), pool, damage)
                            .read(new Lines(in), Long.MAX_VALUE);
                case COZ_TEXT, COZ_JSON_LINES ->
                    new CozReader(file.toString(), profile, pool, damage).read(new Lines(in));
                case AMD_JSON -> new AmdReader(file.toString(), profile, pool, damage).read(in);
                case EMPTY, OTHER -> {}
            }
            profile.addNotes(damage.notes(shown(file)));
            return format;
        } catch (IOException e) {
            throw FileErrors.unreadable(file, e);
        } catch (Limits.Exceeded e) {
            throw FileErrors.tooLarge(file, e);
        }
    }

    private static UserError noProfileIn(Path folder) {
        if (Files.exists(folder) && !Files.isReadable(folder)) {
            return FileErrors.unreadable(folder, new AccessDeniedException(folder.toString()));
        }
        return new UserError(
                "found no profile in " + shown(folder.toAbsolutePath().normalize()) + ".",
                "Run rocprof-sys-causal -- ./app first, or name the profile or its output folder.");
    }
}
