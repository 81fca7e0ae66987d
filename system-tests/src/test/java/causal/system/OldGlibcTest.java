package causal.system;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** glibc 2.28, which keeps threads, timers and dlopen in libraries of their own. */
class OldGlibcTest {
    private final Path root = Peers.conda("sysroot_linux-64=2.28").resolve("x86_64-conda-linux-gnu/sysroot");
    private final Path libraries = root.resolve("lib64");
    private final Path loader = libraries.resolve("ld-linux-x86-64.so.2");

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"-DALONE", "-pthread -lrt"})
    void aProgramIsProfiled(String flags) {
        build(flags);
        assertThat(Profiled.briefly(folder, "--", "./app").out()).isEqualTo("2.28\n");
        assertThat(Profiled.sampledNames(folder)).anyMatch(name -> name.contains("old_glibc.c:"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"-DALONE", "-pthread -lrt"})
    void aProgramIsAttachedTo(String flags) {
        Peers.tracing();
        build(flags);
        try (Command.Running program = new Command(folder, "./app").start();
                var run = new Profiled(folder, "--pid", program.process().pid())) {
            run.await(() -> Profiled.sampledNames(folder).anyMatch(name -> name.contains("old_glibc.c:")))
                    .succeed();
            assertThat(program.finish().out()).isEqualTo("2.28\n");
        }
    }

    private void build(String flags) {
        // Cancellation needs libgcc, and the system's may be too new for this glibc.
        Path unwinder = Peers.conda("libgcc=14").resolve("lib");
        new Command(
                        folder,
                        List.of("gcc", "-g", "-I" + Product.STAGE.resolve("include"), "--sysroot=" + root),
                        Product.PROGRAMS.resolve("old_glibc.c"),
                        List.of("-B" + root.resolve("usr/lib64"), "-L" + libraries, "-L" + root.resolve("usr/lib64")),
                        "-Wl,--dynamic-linker=" + loader + ",--disable-new-dtags,-rpath," + libraries + ":" + unwinder,
                        List.of(flags.split(" ")),
                        List.of("-ldl", "-o", "app"))
                .succeed();
    }

    @Test
    void everyBinaryOfTheProductFindsAllItsSymbols() throws IOException {
        List<Path> binaries;
        try (Stream<Path> files = Files.walk(Product.STAGE.resolve("lib"))) {
            binaries = Stream.concat(
                            Stream.of(Product.LAUNCHER),
                            files.filter(file -> file.toString().matches(".*(rocprof[^/]*\\.so|-workload)")))
                    .toList();
        }
        assertThat(binaries).hasSizeGreaterThan(4);
        for (Path binary : binaries) {
            String path = libraries + ":" + binary.getParent();
            Command.Result result = new Command(folder, loader, "--library-path", path, binary)
                    .env("LD_TRACE_LOADED_OBJECTS", 1)
                    .env("LD_BIND_NOW", 1)
                    .env("LD_WARN", 1)
                    .succeed();
            assertThat(result.out() + result.err()).as("%s", binary).doesNotContain("not found", "undefined symbol");
        }
    }
}
