package causal.system;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;

/** Optional software that a test needs. Where it is missing, the test is skipped with the package to install. */
final class Peers {
    private Peers() {}

    static Path command(String name, String debianPackage) {
        Optional<Path> found = Arrays.stream(System.getenv("PATH").split(":"))
                .map(folder -> Path.of(folder, name))
                .filter(Files::isExecutable)
                .findFirst();
        assumeTrue(found.isPresent(), name + " is missing: install " + debianPackage);
        return found.orElseThrow();
    }

    /** Only root can become another user. */
    static void root() {
        assumeTrue(System.getProperty("user.name").equals("root"), "this test needs root");
    }

    /** Yama may keep an ordinary user from tracing any process but a descendant. */
    static void tracing() {
        assumeTrue(System.getProperty("os.arch").equals("amd64"), "attaching works only on x86-64");
        if (hasYama()) root();
    }

    static boolean hasYama() {
        Path setting = Path.of("/proc/sys/kernel/yama/ptrace_scope");
        try {
            return Files.exists(setting) && !Files.readString(setting).strip().equals("0");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The folder into which {@code .ci/run} installs this line of {@code .ci/conda-packages}. */
    static Path conda(String specification) {
        Path folder = Path.of(System.getProperty("user.home"), ".cache/rocprof-sys-causal/conda", specification);
        assumeTrue(Files.exists(folder), specification + " is missing: install micromamba, and run .ci/run conda");
        return folder;
    }

    static int freePort() throws IOException {
        try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    static Path file(String path, String debianPackage) {
        assumeTrue(Files.exists(Path.of(path)), path + " is missing: install " + debianPackage);
        return Path.of(path);
    }
}
