package causal.analysis.commands;

import causal.core.Builds;
import causal.core.NativePaths;
import causal.core.Profile;
import causal.core.Run;
import causal.core.RunInfo;
import causal.core.UserError;
import causal.core.format.Profiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Turns what the user named into profiles to read. */
final class Inputs {
    private Inputs() {}

    /** With no path, reads the newest output under the current folder. */
    static Profile read(List<Path> paths) {
        return Profiles.read(paths.isEmpty() ? List.of(Profiles.newestUnder(NativePaths.named("."))) : paths);
    }

    /** The runs of the newest build. Of one path only the last command's count; naming several asks for them all. */
    static Profile latest(List<Path> paths) {
        Profile newest = Profiles.newestBuild(read(paths));
        return paths.size() > 1 ? newest : Profiles.lastCommand(newest);
    }

    /**
     * The build before the newest in the profile at the path, or the whole profile if it has only one. It is read again,
     * because the merged profile knows each line only as the newest build has it.
     */
    static Profile previousBuild(Path path, Profile whole) {
        List<RunInfo> runs = whole.runs().stream().map(Run::info).toList();
        List<RunInfo> older = new ArrayList<>(runs);
        older.removeAll(Set.copyOf(Builds.newest(runs)));
        Set<String> previous = Builds.newest(older).stream().map(RunInfo::id).collect(Collectors.toSet());
        return previous.isEmpty() ? whole : Profiles.read(List.of(path), run -> previous.contains(run.id()));
    }

    /** Expands a glob as a shell would: one that matches nothing stands for itself. */
    static List<Path> expand(Path pattern) {
        if (Files.exists(pattern)) return List.of(pattern);
        List<Path> found = List.of(pattern.isAbsolute() ? Path.of("/") : NativePaths.named("."));
        for (Path part : pattern) {
            found = found.stream()
                    .flatMap(folder -> matching(folder, part.toString()))
                    .toList();
        }
        return found.isEmpty() ? List.of(pattern) : found;
    }

    /** The path, and every folder of results at any depth below it. */
    static List<Path> withOutputsBelow(Path path) {
        if (!Files.isDirectory(path)) return List.of(path);
        try (Stream<Path> below = Files.walk(path)) {
            return below.filter(each -> each.equals(path) || each.endsWith("causal"))
                    .filter(folder -> folder.equals(path)
                            || matching(folder, "*.{coz,json,jsonl}").findAny().isPresent())
                    .sorted()
                    .toList();
        } catch (IOException | UncheckedIOException e) {
            throw new UserError(
                    "cannot search all of " + path + ": " + e.getMessage(), "Name the profiles themselves.");
        }
    }

    private static Stream<Path> matching(Path folder, String glob) {
        if (Files.exists(folder.resolve(glob))) return Stream.of(folder.resolve(glob));
        List<Path> found = new ArrayList<>();
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(folder, glob)) {
            entries.forEach(found::add);
        } catch (IOException | PatternSyntaxException e) {
            return Stream.empty();
        }
        return found.stream().sorted();
    }
}
