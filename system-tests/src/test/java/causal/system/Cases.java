package causal.system;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The program of self-checking cases in {@code programs/harm}; its first argument names the case. */
final class Cases {
    /** A script that runs the plain case of the program $0 for at least 0.7 s, and a second of processor time. */
    static final String PLAIN_FOR_A_WHILE = """
            rm -f stop
            (sleep 0.7; while [ "$(cut -d ' ' -f 14 /proc/$$/stat)" -lt 100 ]; do sleep 0.05; done; touch stop) &
            exec "$0" plain""";

    static final Path SOURCES = Product.PROGRAMS.resolve("harm");
    static final Path PROGRAM = build("cases", "gcc");

    private Cases() {}

    static Path build(String name, Object... compiler) {
        try (Stream<Path> files = Files.list(SOURCES)) {
            Path folder = Files.createDirectories(Product.ROOT.resolve("system-tests/target/cases"));
            List<Path> sources =
                    files.filter(file -> file.toString().endsWith(".c")).toList();
            new Command(
                            folder,
                            List.of(compiler),
                            "-O1",
                            "-g",
                            "-pthread",
                            sources,
                            "-Wl,-rpath,$ORIGIN,-z,now",
                            "-o",
                            name)
                    .succeed();
            return folder.resolve(name);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Builds a C program that stands alone in {@code programs}, with the product's headers. */
    static Path compile(Path folder, String source, Object... flags) {
        Path program = folder.resolve(Path.of(source.replace(".c", "")).getFileName());
        List<Object> common = List.of("-O1", "-g", "-pthread", "-I" + Product.STAGE.resolve("include"));
        new Command(folder, "gcc", common, Product.PROGRAMS.resolve(source), List.of(flags), "-o", program).succeed();
        return program;
    }

    /** The {@code file:line} of the line that ends with this comment. */
    static String line(String file, String comment) {
        try {
            List<String> lines = Files.readAllLines(SOURCES.resolve(file));
            int index = lines.stream()
                    .map(line -> line.endsWith("// " + comment))
                    .toList()
                    .indexOf(true);
            if (index < 0) throw new AssertionError("no line of " + file + " is marked " + comment);
            return SOURCES.toRealPath().resolve(file) + ":" + (index + 1);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A source scope of that line alone. */
    static String scope(String file, String comment) {
        return Path.of(line(file, comment)).getFileName().toString();
    }
}
