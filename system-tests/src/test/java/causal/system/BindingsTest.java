package causal.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each binding's example, built as its users would build it. The C++ one is built in {@link TarballTest}. */
class BindingsTest {
    private static final Path EXAMPLES = Marked.EXAMPLES.resolve("bindings");
    private static final Path JDK = Path.of(System.getProperty("java.home"));

    @TempDir
    Path folder;

    @Test
    void pythonPackageInstallsWithPip() {
        Path python = Peers.file("/usr/bin/python3", "python3");
        for (String module : List.of("pip", "setuptools", "wheel")) {
            Peers.file("/usr/lib/python3/dist-packages/" + module, "python3-" + module);
        }
        new Command(folder, "cp", "-r", Product.ROOT.resolve("progress-points/python"), "source").succeed();
        new Command(
                        folder,
                        python,
                        "-m",
                        "pip",
                        "install",
                        "--no-index",
                        "--no-build-isolation",
                        "-t",
                        "site",
                        "./source")
                .succeed();
        assertThat(folder.resolve("site/rocprofsys/py.typed")).exists();
        assertCountsBatches("env", "PYTHONPATH=site", python, EXAMPLES.resolve("python/batches.py"));
    }

    @Test
    void pythonHasEveryCallOfTheUserModule() {
        Path script = Marked.SOURCES.resolve("every_call.py");
        Object[] command = {
            "env",
            "PYTHONPATH=" + Product.STAGE.resolve("lib/python/site-packages"),
            Peers.file("/usr/bin/python3", "python3"),
            "-B",
            script
        };
        assertThat(new Command(folder, command).succeed().err()).isEmpty();
        assertThat(Marked.profile(folder, command).counts())
                .containsOnly(
                        entry(script + ":13", 1L),
                        entry("café", 1L),
                        entry("pushed", 1L),
                        entry("region", 3L),
                        entry("awaited", 1L));
    }

    @Test
    void rustCrate() {
        Path cargo = Peers.command("cargo", "cargo");
        new Command(
                        folder,
                        cargo,
                        "build",
                        "--offline",
                        "--release",
                        "--manifest-path",
                        EXAMPLES.resolve("rust/Cargo.toml"))
                .env("CARGO_TARGET_DIR", folder)
                .succeed();
        assertCountsBatches(folder.resolve("release/batches"));
    }

    @Test
    void fortranModule() {
        Peers.command("gfortran", "gfortran");
        Path build = Marked.buildProject(folder, EXAMPLES.resolve("fortran"), Product.STAGE);
        assertCountsBatches(build.resolve("batches"));
    }

    @Test
    void javaLibraryIsSilentAloneAndCallsAnAgentThatIsLoaded() {
        Path java = JDK.resolve("bin/java");
        Path jar = Product.STAGE.resolve("share/java/rocprof-sys-causal-progress.jar");
        new Command(folder, JDK.resolve("bin/javac"), "-cp", jar, "-d", ".", EXAMPLES.resolve("java/Batches.java"))
                .succeed();
        List<String> example = List.of("-cp", jar + ":.", "Batches", "2");
        Command.Result alone = new Command(folder, java, example).succeed();
        assertThat(alone.out()).startsWith("2 batches");
        assertThat(alone.err()).isEmpty();

        Path agent = folder.resolve("agent.so");
        new Command(
                        folder,
                        List.of("cc", "-shared", "-fPIC", "-o", agent, Marked.SOURCES.resolve("printing_agent.c")),
                        List.of("-I" + JDK.resolve("include"), "-I" + JDK.resolve("include/linux")))
                .succeed();
        String visits = "visit(10) ".repeat(4);
        assertThat(new Command(folder, java, "-agentpath:" + agent, example)
                        .succeed()
                        .err())
                .isEqualTo("visit(-1) point(batch) begin(20) point(item) " + visits + "end(20) begin(20) " + visits
                        + "end(20) ");
    }

    @Test
    void pythonTokens() {
        assertPairsRequests(
                "env",
                "PYTHONPATH=" + Product.STAGE.resolve("lib/python/site-packages"),
                Peers.file("/usr/bin/python3", "python3"),
                "-B",
                Marked.SOURCES.resolve("tokens.py"));
    }

    @Test
    void rustTokens() {
        List<Object> rustc = List.of(Peers.command("rustc", "rustc"), "--edition=2021");
        Path library = Product.STAGE.resolve("share/rocprof-sys-causal/rust/src/lib.rs");
        new Command(folder, rustc, "--crate-type=lib", "--crate-name=rocprof_sys_causal", library).succeed();
        new Command(folder, rustc, "-L.", "--extern=rocprof_sys_causal", Marked.SOURCES.resolve("tokens.rs")).succeed();
        assertPairsRequests(folder.resolve("tokens"));
    }

    @Test
    void fortranTokens() {
        Path lib = Product.STAGE.resolve("lib");
        new Command(
                        folder,
                        Peers.command("gfortran", "gfortran"),
                        Product.STAGE.resolve("include/rocprofiler-systems/rocprofsys_causal.f90"),
                        Marked.SOURCES.resolve("tokens.f90"),
                        List.of("-L" + lib, "-Wl,-rpath," + lib, "-lrocprof-sys-user", "-o", "tokens"))
                .succeed();
        assertPairsRequests(folder.resolve("tokens"));
    }

    @Test
    void javaTokens() {
        Path jar = Product.STAGE.resolve("share/java/rocprof-sys-causal-progress.jar");
        new Command(folder, JDK.resolve("bin/javac"), "-cp", jar, "-d", ".", Marked.SOURCES.resolve("Tokens.java"))
                .succeed();
        assertPairsRequests(JDK.resolve("bin/java"), "-cp", jar + ":.", "Tokens");
    }

    @Test
    void aJavaLibraryFromBeforeTokensStillCounts() throws IOException {
        Path source = Product.ROOT.resolve("progress-points/src/main/java/causal/progress/Progress.java");
        String older = Files.readString(source)
                .replaceAll("(?m)native( \\w+ native(Start|Finish)\\(.*\\));", "$1 { throw null; }");
        assertThat(older).contains("throw null");
        Files.writeString(folder.resolve("Progress.java"), older);
        new Command(folder, JDK.resolve("bin/javac"), "-d", ".", "Progress.java", EXAMPLES.resolve("java/Batches.java"))
                .succeed();
        assertCountsBatches(JDK.resolve("bin/java"), "-cp", ".", "Batches");
    }

    private void assertPairsRequests(Object... program) {
        assertThat(new Command(folder, program).succeed().out()).isEqualTo("none\n");
        Marked run = Marked.profile(folder, program);
        assertThat(run.result().out()).isEqualTo("token\n");
        assertThat(run.counts()).isEqualTo(Map.of("request", 2L));
    }

    private void assertCountsBatches(Object... program) {
        Command.Result alone = new Command(folder, List.of(program), 25).succeed();
        assertThat(alone.out()).startsWith("25 batches");
        assertThat(alone.err()).isEmpty();

        Marked run = Marked.by(new Command(folder, Product.LAUNCHER, "--", List.of(program), 25), folder);
        assertThat(run.result().out()).isEqualTo(alone.out());
        assertThat(run.counts()).isEqualTo(Map.of("batch", 25L, "item", 100L));
    }
}
