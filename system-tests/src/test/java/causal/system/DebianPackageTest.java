package causal.system;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DebianPackageTest {
    @TempDir
    Path folder;

    @Test
    void itSharesNoFileWithCozAndItsLinksLeadIntoItsOwnTree() throws IOException {
        Path dpkg = Peers.command("dpkg", "dpkg");
        Peers.file("/usr/share/coz-profiler", "coz-profiler");
        Path deb = TarballTest.packaged(".deb");
        Path root = folder.resolve("root");
        new Command(folder, dpkg, "--extract", deb, root).succeed();

        List<Path> links;
        try (var files = Files.walk(root.resolve("usr"))) {
            links = files.filter(file -> !Files.isDirectory(file) || Files.isSymbolicLink(file))
                    .toList();
        }
        assertThat(links)
                .map(link -> "/" + root.relativize(link))
                .contains(
                        "/usr/bin/rocprof-sys-causal",
                        "/usr/include/rocprofiler-systems",
                        "/usr/lib/librocprof-sys-user.so.1")
                .doesNotContainAnyElementsOf(new Command(folder, dpkg, "--listfiles", "coz-profiler")
                        .succeed()
                        .out()
                        .lines()
                        .toList());
        for (Path link : links) {
            assertThat(Path.of(root + Files.readSymbolicLink(link).toString())).exists();
        }
        assertThat(new Command(folder, root.resolve("opt/rocprof-sys-causal/bin/coz"), "--version")
                        .succeed()
                        .out())
                .contains(new Command(folder, dpkg, "--field", deb, "Version")
                        .succeed()
                        .out()
                        .strip());
        assertThat(new Command(folder, dpkg, "--contents", deb).succeed().out().lines())
                .allMatch(line -> line.contains(" root/root "));
    }
}
