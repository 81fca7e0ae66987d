package causal.experiments.recording;

import causal.core.NativePaths;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.Map;

/** The user's secret key for fingerprints of arguments. It lies apart from the output, which is made to be shared. */
public final class ArgumentsKey {
    private static final int BYTES = 32;

    private ArgumentsKey() {}

    /** Where no key can be kept, each launcher has its own, and so only its own runs compare. */
    public static byte[] of(Map<String, String> environment) {
        String state = environment.getOrDefault("XDG_STATE_HOME", "");
        if (!state.startsWith("/")) state = environment.getOrDefault("HOME", ".") + "/.local/state";
        if (!state.startsWith("/")) return Drawn.KEY;
        try {
            Path file = NativePaths.of(state + "/rocprof-sys-causal/arguments.key");
            if (!Files.exists(file)) create(file);
            return Files.size(file) == BYTES ? Files.readAllBytes(file) : Drawn.KEY;
        } catch (IOException | InvalidPathException e) {
            return Drawn.KEY;
        }
    }

    /** A temporary file is its owner's alone, and no other launcher sees the key before it is whole. */
    private static void create(Path file) throws IOException {
        Path draft = Files.createTempFile(Files.createDirectories(file.getParent()), "arguments", ".part");
        try {
            Files.move(Files.write(draft, Drawn.KEY), file);
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    /** Drawn on first use, which most launches never reach. */
    private static final class Drawn {
        static final byte[] KEY = new byte[BYTES];

        static {
            new SecureRandom().nextBytes(KEY);
        }
    }
}
