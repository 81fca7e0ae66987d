package causal.core.format;

import causal.core.Location;
import java.io.IOException;
import java.nio.file.Path;

/** A launcher of its own for the tests: appends experiments with 1, 2, 3... visits, each at a new location. */
final class Appender {
    private Appender() {}

    public static void main(String[] args) throws Exception {
        var files = new OutputFiles(Path.of(args[0]), "experiments");
        files.prepare();
        try (var writer = JournalWriter.open(files.journal(), Example.info(args[1], 1, "build"))) {
            for (int visits = 1; visits <= Integer.parseInt(args[2]); visits++) {
                try {
                    writer.append(Example.window(Location.line("a.c", (visits + 1) / 2), 0, visits));
                } catch (IOException e) {
                    System.out.println(visits);
                    makeRoom();
                }
            }
        }
        files.export();
    }

    private static void makeRoom() throws Exception {
        String self = Long.toString(ProcessHandle.current().pid());
        new ProcessBuilder("prlimit", "--pid", self, "--fsize=unlimited:")
                .start()
                .waitFor();
    }
}
