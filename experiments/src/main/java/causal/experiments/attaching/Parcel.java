package causal.experiments.attaching;

import causal.core.UserError;
import causal.experiments.launch.Preload;
import causal.experiments.system.Libc;
import causal.experiments.system.MemoryFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32;

/**
 * The profiler's files that a process needs. It gets sealed copies in memory: it may not see our folder, and a container
 * must not get a way to write to the host's files.
 */
final class Parcel implements AutoCloseable {
    static final String NAME = "/memfd:librocprof-sys-causal-";

    private static final String SHIM = "librocprof-sys-causal-shim.so";
    private static final List<String> FOR_JVM =
            List.of("librocprof-sys-causal-jvm.so", "experiments.jar", "asm.jar", "asm-tree.jar");

    private record Copy(int descriptor, String name) {}

    private final Map<String, Copy> copies = new HashMap<>();

    int shim() {
        return copyOf(SHIM).descriptor();
    }

    /** As a process's maps show it. It differs from that of any other build. */
    String shimPath() {
        return "/memfd:" + copyOf(SHIM).name() + " (deleted)";
    }

    List<Integer> forRuntimeIn(AddressSpace space) {
        return space.has("/libjvm.so")
                ? FOR_JVM.stream().map(name -> copyOf(name).descriptor()).toList()
                : List.of();
    }

    private synchronized Copy copyOf(String name) {
        return copies.computeIfAbsent(name, Parcel::copy);
    }

    private static Copy copy(String name) {
        Path file = Preload.installed(name);
        try {
            byte[] content = Files.readAllBytes(file);
            var checksum = new CRC32();
            checksum.update(content);
            String label = name + "-" + Long.toHexString(checksum.getValue());
            return new Copy(MemoryFile.sealed(label, content), label);
        } catch (IOException e) {
            throw new UserError(file + " is missing or unreadable.", "Install rocprof-sys-causal again.");
        }
    }

    @Override
    public synchronized void close() {
        copies.values().forEach(copy -> Libc.close(copy.descriptor()));
    }
}
