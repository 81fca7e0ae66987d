package causal.system;

import static causal.system.ParallelWork.PROGRAMS;
import static causal.system.ParallelWork.line;
import static causal.system.Product.LAUNCHER;
import static org.assertj.core.api.Assertions.assertThat;

import causal.core.Stack;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FrontTest {
    @ParameterizedTest
    @CsvSource({"prefix/bin/app, // works", "app, // hands over"})
    void aPackagedLibraryIsInScopeOnlyBehindAPackagedFront(String executable, String ending, @TempDir Path folder)
            throws IOException {
        for (String part : List.of("conda-meta", "bin", "lib"))
            Files.createDirectories(folder.resolve("prefix").resolve(part));
        var work = new ParallelWork(folder);
        Path source = PROGRAMS.resolve("front.c");
        Path libraries = work.build("gcc", "prefix/lib/libbody.so", "-shared", "-fPIC", "-DBODY", source)
                .getParent();
        Path app = work.build("gcc", executable, source, "-L" + libraries, "-lbody", "-Wl,-rpath," + libraries);
        work.command(LAUNCHER, "--", app).succeed();

        assertThat(work.shareOf(line(source, ending), Stack.Activity.RUNNING)).isGreaterThan(0.9);
    }
}
