package causal.experiments.code.elf;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;

/** Finds separate debug files in the places that GDB documents, on this machine only. */
final class DebugFiles {
    static final Path SYSTEM_ROOT = Path.of("/usr/lib/debug");

    private final Path root;
    private final Consumer<String> notes;

    DebugFiles(Path root, Consumer<String> notes) {
        this.root = root;
        this.notes = notes;
    }

    Path root() {
        return root;
    }

    /** The file that holds what was stripped from the module at {@code path}. */
    Optional<ElfFile> of(ElfFile module, Path path) {
        String buildId = module.buildId();
        List<Path> candidates = byBuildId(buildId);
        Optional<ElfFile.DebugLink> link = module.debugLink();
        if (link.isPresent()) {
            String name = link.get().name();
            for (Path known : List.of(realPath(path), path.toAbsolutePath())) {
                candidates.add(known.resolveSibling(name));
                candidates.add(known.resolveSibling(".debug").resolve(name));
                candidates.add(
                        Path.of(root.toString(), known.resolveSibling(name).toString()));
            }
            candidates.removeIf(candidate -> realPath(candidate).equals(realPath(path)));
        }
        return first(
                candidates,
                file -> buildId.isEmpty()
                        ? link.isPresent() && hasCrc(file, link.get().crc())
                        : file.buildId().equals(buildId));
    }

    /** The file into which dwz moved what several debug files share. */
    Optional<ElfFile> shared(ElfFile debugFile, String name, String buildId) {
        List<Path> candidates = byBuildId(buildId);
        candidates.add(realPath(debugFile.self()).resolveSibling(name));
        return first(candidates, file -> file.buildId().equals(buildId));
    }

    static Path realPath(Path path) {
        try {
            return path.toRealPath();
        } catch (IOException gone) {
            return path;
        }
    }

    private List<Path> byBuildId(String id) {
        List<Path> paths = new ArrayList<>();
        if (id.length() > 2)
            paths.add(root.resolve(".build-id/" + id.substring(0, 2) + "/" + id.substring(2) + ".debug"));
        return paths;
    }

    private Optional<ElfFile> first(List<Path> candidates, Predicate<ElfFile> belongs) {
        for (Path candidate : candidates) {
            if (!Files.exists(candidate)) continue;
            try {
                ElfFile file = ElfFile.open(candidate);
                if (belongs.test(file)) return Optional.of(file);
                file.close();
                notes.accept("its debug file " + candidate + " is from another build and was ignored. Make it again.");
            } catch (Unreadable e) {
                notes.accept("cannot read its debug file " + candidate + ": " + e.getMessage() + ". Make it again.");
            }
        }
        return Optional.empty();
    }

    private static boolean hasCrc(ElfFile file, int crc) {
        try (var in = new CheckedInputStream(Files.newInputStream(file.self()), new CRC32())) {
            in.transferTo(OutputStream.nullOutputStream());
            return (int) in.getChecksum().getValue() == crc;
        } catch (IOException e) {
            return false;
        }
    }
}
