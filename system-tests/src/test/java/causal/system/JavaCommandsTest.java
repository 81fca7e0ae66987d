package causal.system;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The scripts that start the report's commands, and the demo's checks. */
class JavaCommandsTest {
    private static final String PROFILE = """
            startup\ttime=1
            experiment\tselected=a.c:1\tspeedup=0.00\tduration=1000000\tselected-samples=5
            throughput-point\tname=tick\tdelta=100
            """;

    @TempDir
    Path folder;

    @Test
    void reportReadsAccentedPathsThroughALinkWhateverTheUsersSettings() throws IOException {
        Files.writeString(folder.resolve("café au lait.coz"), PROFILE);
        Files.createSymbolicLink(folder.resolve("report"), Product.ROOT.resolve("bin/rocprof-sys-causal-report"));
        Command.Result result = new Command(folder, "./report", "café au lait.coz", "--format", "csv")
                .env("LC_ALL", "C")
                .env("JAVA_TOOL_OPTIONS", "-Xmx1k")
                .env("_JAVA_OPTIONS", "-Xmx1k")
                .env("JDK_JAVA_OPTIONS", "-Xmx1k")
                .succeed();
        assertThat(result.out()).contains("a.c:1");
        assertThat(result.err()).doesNotContain("Picked up");
    }

    @Test
    void validatorIsAlsoWhereAmdKeepsIt() {
        Path print = Product.STAGE.resolve("libexec/rocprofiler-systems/rocprof-sys-causal-print");
        assertThat(new Command(folder, print, "--help").succeed().out()).contains("--validate");
    }

    @Test
    void anOldJavaGivesWayToANewerOne() throws IOException {
        assertThat(new Command(folder, Product.REPORT, "--version")
                        .env("JAVA_HOME", javaOfVersion("1.8.0_402-b06"))
                        .env("PATH", Path.of(System.getProperty("java.home"), "bin"))
                        .succeed()
                        .out())
                .startsWith("rocprof-sys-causal");
    }

    @Test
    void aJavaThatIsMissingOrTooOldIsNamedWithTheRemedy() throws IOException {
        // A copy of the script whose last resort, the system's Java, is missing too.
        Path script = folder.resolve("java.sh");
        Files.writeString(
                script,
                Files.readString(Product.STAGE.resolve("lib/rocprof-sys-causal/java.sh"))
                        .replace("/usr/bin/java", "./none"));
        Command start = new Command(folder, "/bin/sh", "-c", "prefix=.; . ./java.sh; run_java Main", "report")
                .env("PATH", folder);

        Command.Result missing = start.env("JAVA_HOME", "").run();
        assertThat(missing.status()).isEqualTo(1);
        assertThat(missing.err())
                .startsWith("report: no Java runtime was found")
                .contains("Install Java 17");
        assertThat(start.env("JAVA_HOME", javaOfVersion("11.0.22+7")).run().err())
                .contains("bin/java is Java 11, which is too old", "Install Java 17");
    }

    @Test
    void demoGivesOneInstallCommandForAllThatIsMissing() throws IOException {
        for (String tool : new String[] {"dirname", "readlink", "grep", "cc", "c++", "make"}) {
            Files.createSymbolicLink(folder.resolve(tool), Peers.command(tool, "build-essential"));
        }
        Command.Result result = new Command(folder, Product.ROOT.resolve("demo"))
                .env("PATH", folder)
                .env("JAVA_HOME", System.getProperty("java.home"))
                .run();
        assertThat(result.status()).isEqualTo(1);
        assertThat(result.err()).contains("without CMake, Maven.", "sudo apt-get install cmake maven\n");
    }

    private Path javaOfVersion(String version) throws IOException {
        Path java = Files.createDirectories(folder.resolve("old java/bin")).resolve("java");
        Files.writeString(java, "#!/bin/sh\necho 'openjdk full version \"" + version + "\"' >&2\n");
        Files.setPosixFilePermissions(java, PosixFilePermissions.fromString("rwxr-xr-x"));
        return folder.resolve("old java");
    }
}
