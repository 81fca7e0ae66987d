package causal.system;

import java.nio.file.Path;
import java.util.List;

/** The interpreters and the scripts of the Python tests. */
final class Pythons {
    static final String DEBIAN = "debian";
    static final Path SCRIPTS = Product.PROGRAMS.resolve("python");

    private Pythons() {}

    /** The words that start Debian's interpreter, or that of a line of {@code .ci/conda-packages}. */
    static List<Object> named(String name) {
        Path python = name.equals(DEBIAN)
                ? Peers.file("/usr/bin/python3", "python3")
                : Peers.conda(name).resolve("bin/python3");
        return List.of(python, "-B");
    }

    /** As a place on the command line. */
    static String place(String script, String comment) {
        String line = ParallelWork.line(SCRIPTS.resolve(script), comment).name();
        return line.substring(line.lastIndexOf('/') + 1);
    }
}
