package causal.experiments.system;

import causal.core.NativePaths;
import causal.core.NativeText;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The kernel's small text files, any of which may vanish at any time. */
public final class ProcFiles {
    private ProcFiles() {}

    /** Empty if it cannot be read. */
    public static String read(String path) {
        return read(path, Integer.MAX_VALUE);
    }

    public static String read(String path, int mostBytes) {
        try (var in = new FileInputStream(path)) {
            return NativeText.of(in.readNBytes(mostBytes));
        } catch (IOException e) {
            return "";
        }
    }

    /** Where a link leads; empty if it cannot be read. */
    public static String link(String path) {
        try {
            return NativePaths.text(Files.readSymbolicLink(Path.of(path)));
        } catch (IOException e) {
            return "";
        }
    }

    /** A field of proc_pid_status(5); empty if there is none. */
    public static String status(int pid, String field) {
        return read("/proc/" + pid + "/status")
                .lines()
                .filter(line -> line.startsWith(field + ":"))
                .map(line -> line.substring(field.length() + 1).strip())
                .findFirst()
                .orElse("");
    }

    public static boolean sharesNamespace(int pid, String kind) {
        return link("/proc/" + pid + "/ns/" + kind).equals(link("/proc/self/ns/" + kind));
    }

    /** In the order of their creation; none if the process has ended. */
    public static List<Integer> threads(int pid) {
        String[] names = new File("/proc/" + pid + "/task").list();
        return names == null
                ? List.of()
                : Stream.of(names).map(Integer::valueOf).toList();
    }

    public static boolean hasThread(int pid, int tid) {
        return Files.exists(Path.of("/proc/" + pid + "/task/" + tid));
    }

    /** 0 if it cannot be read. */
    public static long inode(Path file) {
        try {
            return (Long) Files.getAttribute(file, "unix:ino");
        } catch (IOException e) {
            return 0;
        }
    }
}
