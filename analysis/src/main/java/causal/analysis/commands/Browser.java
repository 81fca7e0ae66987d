package causal.analysis.commands;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/** Shows a file in the user's browser. */
final class Browser {
    /** An opener that fails does so at once; one that still runs is the browser itself. */
    private static final int PATIENCE_MILLIS = 1500;

    private Browser() {}

    /** The program that BROWSER names, or else the desktop's opener. */
    static String opener() {
        String chosen = System.getenv().getOrDefault("BROWSER", "");
        return chosen.isBlank() ? "xdg-open" : chosen;
    }

    /** Returns whether it seems to have worked. */
    static boolean open(Path file) {
        try {
            Process opener = new ProcessBuilder(
                            opener(), file.toAbsolutePath().normalize().toUri().toString())
                    .redirectOutput(Redirect.DISCARD)
                    .redirectError(Redirect.DISCARD)
                    .start();
            return !opener.waitFor(PATIENCE_MILLIS, TimeUnit.MILLISECONDS) || opener.exitValue() == 0;
        } catch (IOException e) {
            return false;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }
}
