package causal.core.format;

import static causal.core.format.FileErrors.shown;

import causal.core.Arguments;
import causal.core.Builds;
import causal.core.NativePaths;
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
import java.util.Set;
import java.util.function.Predicate;

/** Reads journals and the profiles of other tools. Bad input is a {@link UserError}. */
public final class Profiles {
    private static final String WHAT_TO_NAME =
            "Name an output folder, a journal (.jsonl), a Coz profile or AMD's experiments.json.";

    private Profiles() {}

    /** Merges files and output folders into one profile. */
    public static Profile read(List<Path> paths) {
        return read(paths, run -> true);
    }

    /** Of journals, it takes only the runs whose first record is wanted. */
    public static Profile read(List<Path> paths, Predicate<RunInfo> wanted) {
        var files = new ArrayList<Path>();
        for (Path path : paths) {
            List<Path> found = Files.isDirectory(path) ? ProfileFinder.in(path) : List.of(path);
            if (found.isEmpty()) throw noProfileIn(path);
            files.addAll(found);
        }
        var profile = new ProfileBuilder();
        var pool = new Pool();
        List<Path> distinct = ProfileFinder.withoutRepeats(files);
        LimitScan.check(distinct);
        for (Path file : distinct) {
            Format format = readFile(file, wanted, profile, pool);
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
        Set<RunInfo> newest =
                Set.copyOf(Builds.newest(profile.runs().stream().map(Run::info).toList()));
        Profile kept = only(profile, newest::contains, "of another build", "of other builds");
        boolean mixed = newest.stream().anyMatch(run -> !run.build().isEmpty())
                && kept.runs().stream()
                        .anyMatch(run -> run.info().build().isEmpty()
                                && !run.experiments().isEmpty());
        return mixed ? kept.withNote("Runs whose build is unknown were pooled with those of the newest build.") : kept;
    }

    /** Leaves out the runs whose arguments are known to differ from the last run's. */
    public static Profile lastCommand(Profile profile) {
        String last = profile.runs().stream()
                .map(run -> run.info().arguments())
                .reduce("", (older, newer) -> newer.isEmpty() ? older : newer);
        String which = "with other arguments";
        return only(profile, run -> !Arguments.surelyDiffer(last, run.arguments()), which, which);
    }

    /** The newest runs of a journal, for a later run to continue from. However long the journal, they are few. */
    public static Profile recent(Path journal) {
        if (!Files.exists(journal)) return Profile.EMPTY;
        var profile = new ProfileBuilder();
        JournalTail.read(journal, run -> Optional.of(profile.begin(run)));
        return profile.build();
    }

    private static Profile only(Profile profile, Predicate<RunInfo> wanted, String ofOne, String ofMany) {
        List<Run> kept =
                profile.runs().stream().filter(run -> wanted.test(run.info())).toList();
        int leftOut = profile.runs().size() - kept.size();
        if (leftOut == 0) return profile;
        return profile.withRuns(kept)
                .withNote(
                        leftOut == 1
                                ? "1 run " + ofOne + " was left out."
                                : leftOut + " runs " + ofMany + " were left out.");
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
                    new CozReader(NativePaths.text(file), profile, pool, damage).read(new Lines(in));
                case AMD_JSON -> new AmdReader(NativePaths.text(file), profile, pool, damage).read(in);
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
