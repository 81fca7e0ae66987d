package causal.system;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the report commands do as processes: with terminals, pipes, the current folder and a browser. */
class ReportProcessTest {
    @TempDir
    Path folder;

    @BeforeEach
    void writeProfile() throws IOException {
        var profile = new StringBuilder();
        for (int line = 1; line <= 500; line++) {
            profile.append("experiment\tselected=a.c:" + line + "\tspeedup=0.50\tduration=1000\n");
            profile.append("throughput-point\tname=p\tdelta=9\n");
        }
        Files.writeString(folder.resolve("profile.coz"), profile);
    }

    @Test
    void opensThePageOfTheNewestProfileHere() throws IOException {
        Path browser = Files.writeString(folder.resolve("browser"), "#!/bin/sh\nprintf %s \"$1\" >opened\n");
        Files.setPosixFilePermissions(browser, PosixFilePermissions.fromString("rwx------"));

        Command.Result result = new Command(folder, Product.REPORT, "--open")
                .env("BROWSER", browser)
                .succeed();

        Path page = folder.toRealPath().resolve("causal-report.html");
        assertThat(result.err()).contains("wrote " + page);
        assertThat(page).content().contains("a.c:500");
        assertThat(folder.resolve("opened")).hasContent(page.toUri().toString());
    }

    @Test
    void plotStartsNoServerAndSurvivesAMissingBrowser() {
        Command.Result result = new Command(
                        folder, Product.STAGE.resolve("bin/rocprof-sys-causal-plot"), "--port", 8051)
                .env("BROWSER", folder.resolve("missing"))
                .env("HOME", folder)
                .succeed();

        assertThat(result.err()).contains("needs no server", "Open it yourself");
        assertThat(folder.resolve("causal-report.html")).isNotEmptyFile();
    }

    @Test
    void endsQuietlyWhenItsReaderLeavesAndLoudlyWhenTheDiskIsFull() {
        Command.Result cut = new Command(folder, "sh", "-c", "\"$0\" --format json | head -c 1", Product.REPORT).run();
        Command.Result full = new Command(folder, "sh", "-c", "\"$0\" --format svg >/dev/full", Product.REPORT).run();

        assertThat(cut).isEqualTo(new Command.Result(0, "{", ""));
        assertThat(full.status()).isEqualTo(1);
        assertThat(full.err()).contains("No space left on device").hasLineCount(2);
    }

    @Test
    void usesColourOnlyOnATerminalThatWantsIt() {
        Command onTerminal = new Command(
                        folder, Peers.command("script", "bsdutils"), "-qec", "\"$REPORT\"", "/dev/null")
                .env("REPORT", Product.REPORT)
                .env("TERM", "xterm");

        assertThat(onTerminal.env("NO_COLOR", "").succeed().out()).contains("\u001B[1m");
        assertThat(onTerminal.env("NO_COLOR", "1").succeed().out())
                .contains("a.c:1")
                .doesNotContain("\u001B");
    }
}
