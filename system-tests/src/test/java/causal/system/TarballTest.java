package causal.system;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The tarball, unpacked read-only under a path with a space and an accent. */
class TarballTest {
    private static Path prefix;

    @TempDir
    Path folder;

    @BeforeAll
    static void unpack(@TempDir Path home) throws IOException {
        prefix = Files.createDirectory(home.resolve("causal profilé"));
        new Command(home, "tar", "-xzf", packaged(".tar.gz"), "--strip-components=1", "-C", prefix).succeed();
        new Command(home, "chmod", "-R", "a+rX,a-w", prefix).succeed();
    }

    @AfterAll
    static void allowRemoval() {
        new Command(prefix.getParent(), "chmod", "-R", "u+w", prefix).succeed();
    }

    static Path packaged(String extension) throws IOException {
        try (Stream<Path> files = Files.list(Product.ROOT.resolve("distribution/target"))) {
            return files.filter(file -> file.toString().endsWith(extension))
                    .max(Path::compareTo)
                    .orElseThrow();
        }
    }

    @Test
    void aCMakeProjectIsProfiledAndReportedWithAnEmptyEnvironment() {
        Path program = Marked.buildProject(folder, Marked.EXAMPLES.resolve("bindings/cpp"), prefix)
                .resolve("batches");
        Command.Result run =
                new Command(folder, "env", "-i", command("rocprof-sys-causal"), "--", program, 800).succeed();
        assertThat(new Marked(run, folder.resolve("rocprofsys-batches-output")).counts())
                .isEqualTo(Map.of("batch", 800L, "item", 3200L));

        Command.Result report = new Command(folder, "env", "-i", command("rocprof-sys-causal-report")).succeed();
        assertThat(report.out()).contains("batches.cpp:");
        assertThat(run.err() + report.err()).doesNotContain("WARNING", "warning:");
    }

    @Test
    @Tag("slow")
    void theTarballWithJavaProfilesAndReportsWhereThereIsNoOther() {
        Peers.root();
        Path jdk = Path.of(System.getProperty("java.home"));
        new Command(
                        folder,
                        "cmake",
                        List.of(
                                "-DSTAGE=" + Product.STAGE,
                                "-DPRODUCT_VERSION=1",
                                "-DJDK=" + jdk,
                                "-DDESTINATION=" + folder),
                        "-P",
                        Product.ROOT.resolve("distribution/cmake/with-java.cmake"))
                .succeed();
        String script = """
                tar -xzf ./*-with-java.tgz --strip-components=1
                for home in "$0" /usr/lib/jvm; do [ ! -d "$home" ] || mount -t tmpfs none "$home"; done
                ! env -i /usr/bin/java -version
                env -i bin/rocprof-sys-causal -- "$1" 600
                for format in html svg pprof; do env -i bin/rocprof-sys-causal-report --format $format -o a.$format; done
                env -i bin/rocprof-sys-causal-report""";
        Path program = Marked.EXAMPLE_BINARIES.resolve("causal-frames-rocprofsys");
        assertThat(new Command(folder, "unshare", "--mount", "sh", "-ec", script, jdk, program)
                        .succeed()
                        .out())
                .contains("Throughput at \"frame\"", "frames.c:");
    }

    @Test
    void aPlainCompilerLineThroughPkgConfigIsProfiled() {
        Peers.command("pkg-config", "pkg-config");
        // pkg-config escapes the space in the path, which only eval undoes.
        String build = "eval \"gcc -g '$0' $(pkg-config --cflags --libs rocprof-sys-user) -o macros\" && ./macros";
        new Command(folder, "sh", "-c", build, Marked.SOURCES.resolve("macros.c"))
                .env("PKG_CONFIG_PATH", prefix.resolve("lib/pkgconfig"))
                .succeed();
        assertThat(profile(folder.resolve("macros"))).containsEntry("named", 2L);
    }

    @Test
    void theCausalApiComponentAndCozsPackageAreFound() {
        Path build = Marked.buildProject(folder, Marked.SOURCES.resolve("packages"), prefix);
        assertThat(new Command(folder, "ldd", build.resolve("macros"), build.resolve("coz_macros"))
                        .succeed()
                        .out())
                .contains(prefix + "/lib/librocprof-sys-causal-api.so.1", prefix + "/lib/libcoz.so");
        new Command(folder, build.resolve("coz_macros")).succeed();
        assertThat(profile(build.resolve("macros"))).containsEntry("named", 2L);
        assertThat(profile(build.resolve("coz_macros"))).containsEntry("named", 6L);
    }

    @Test
    void theEnvironmentModulePutsItOnThePathAlsoThroughALink() throws IOException {
        Path init = Peers.file("/usr/share/modules/init/bash", "environment-modules");
        Files.createSymbolicLink(
                folder.resolve("rocprof-sys-causal"), prefix.resolve("share/modulefiles/rocprof-sys-causal"));
        String script = "source \"$0\" && module use \"$1\" && module load rocprof-sys-causal && command -v coz";
        assertThat(new Command(folder, "bash", "-c", script, init, folder)
                        .succeed()
                        .out())
                .isEqualTo(command("coz") + "\n");
    }

    @Test
    void eachManPageHasEveryLongOptionOfItsHelp() {
        Path man = Peers.command("man", "man-db");
        for (String suffix : List.of("", "-report", "-plot", "-print")) {
            String name = "rocprof-sys-causal" + suffix;
            Command.Result help = new Command(folder, command(name), "--help").succeed();
            List<String> options = Stream.of((help.out() + help.err()).split("[^-\\w]+"))
                    .filter(word -> word.matches("--[a-z]+(-[a-z]+)*"))
                    .toList();
            Command.Result page = new Command(folder, man, "--warnings", "-M", prefix.resolve("share/man"), name)
                    .env("MANWIDTH", 2000)
                    .succeed();
            assertThat(page.out()).contains(options).contains("SYNOPSIS");
            assertThat(page.err()).isEmpty();
        }
    }

    @Test
    void theManPageKeepsEachExampleOnItsOwnLine() {
        Path man = Peers.command("man", "man-db");
        Command.Result page =
                new Command(folder, man, "-M", prefix.resolve("share/man"), "rocprof-sys-causal").succeed();
        assertThat(page.out().lines().map(String::strip))
                .containsSubsequence("Examples:", "rocprof-sys-causal -- ./app", "Common options:");
    }

    @Test
    void bashCompletesOptions() {
        String script = """
                source "$0"
                COMP_WORDS=(rocprof-sys-causal --end) COMP_CWORD=1 COMP_LINE='rocprof-sys-causal --end'
                _complete_rocprof-sys-causal
                echo "${COMPREPLY[@]}"
                """;
        Path completion = prefix.resolve("share/bash-completion/completions/rocprof-sys-causal");
        assertThat(new Command(folder, "bash", "-c", script, completion)
                        .succeed()
                        .out())
                .isEqualTo("--end-to-end\n");
    }

    @Test
    void zshCompletesOptionsAndTheProfiledCommand() {
        Path zsh = Peers.command("zsh", "zsh");
        String script = """
                zmodload zsh/zpty
                zpty shell zsh -f
                zpty -w shell 'fpath=("$FUNCTIONS" $fpath); autoload compinit; compinit -uD'
                zpty -w shell 'rocprof-sys-causal() { print -r "ran:$*:" }'
                zpty -w shell $'rocprof-sys-causal --end-t\\t-- sha256su\\t'
                zpty -r shell shown '*ran:--*:*'
                print -r -- $shown
                """;
        assertThat(new Command(folder, zsh, "-fc", script)
                        .env("FUNCTIONS", prefix.resolve("share/zsh/site-functions"))
                        .succeed()
                        .out())
                .contains("ran:--end-to-end -- sha256sum:");
    }

    @Test
    void itCreditsEveryLibraryAndHasNoClassDataArchive() throws IOException {
        Path documents = prefix.resolve("share/doc/rocprof-sys-causal");
        assertThat(documents.resolve("LICENSE")).content().startsWith("MIT License");
        assertThat(documents.resolve("licences/jna/AL2.0")).content().contains("Apache License");
        try (Stream<Path> files = Files.list(prefix.resolve("lib/rocprof-sys-causal"))) {
            List<String> names =
                    files.map(file -> file.getFileName().toString()).toList();
            assertThat(names).noneMatch(name -> name.endsWith(".jsa"));
            assertThat(documents.resolve("THIRD-PARTY"))
                    .content()
                    .contains(names.stream()
                            .filter(name -> name.endsWith(".jar"))
                            .filter(name -> !Files.isDirectory(Product.ROOT.resolve(name.replace(".jar", ""))))
                            .toList());
        }
    }

    private static Path command(String name) {
        return prefix.resolve("bin").resolve(name);
    }

    private Map<String, Long> profile(Path program) {
        return Marked.by(new Command(folder, command("rocprof-sys-causal"), "--", program), folder)
                .counts();
    }
}
