package causal.system;

import static org.assertj.core.api.Assertions.assertThat;

import causal.core.Experiment;
import causal.core.format.Profiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CozInterfaceTest {
    private static final Path COZ = Product.STAGE.resolve("bin/coz");
    private static final Path FRAMES = Marked.EXAMPLE_BINARIES.resolve("causal-frames-coz");

    /** Hands the profile to the viewer's own file chooser, as a user would. */
    private static final String OPEN_PROFILE = """
            <script>
            const request = new XMLHttpRequest();
            request.open('GET', '%s', false);
            request.send();
            const chosen = new DataTransfer();
            chosen.items.add(new File([request.responseText], 'experiments.coz'));
            document.getElementById('minpoints_field').value = 2;
            const chooser = document.getElementById('load-profile-file');
            chooser.files = chosen.files;
            chooser.dispatchEvent(new Event('change'));
            document.getElementById('load-profile-open-btn').click();
            </script>
            """;

    @TempDir
    Path folder;

    @Test
    void ourHeaderMarksProgress() {
        assertCountsWith("-I" + Product.STAGE.resolve("include"));
    }

    @Test
    void cozsOwnHeaderMarksProgress() {
        assertCountsWith("-I" + Peers.file("/usr/include/coz.h", "coz-profiler").getParent());
    }

    @Test
    void cozRunWritesAProfileThatCozPlotReads() throws IOException {
        String line = "frames.c:" + ExamplesTest.lineOf(Marked.EXAMPLES.resolve("frames.c"), "draw the scene");
        Command.Result run = new Command(
                        folder, COZ, "run", "--fixed-line", line, "--fixed-speedup", 50, "---", FRAMES, 400)
                .succeed();
        assertThat(run.out()).isEqualTo("400 frames\n");
        List<Experiment> experiments = Profiles.read(List.of(folder.resolve("profile.jsonl")))
                .runs()
                .get(0)
                .experiments();
        assertThat(experiments).allMatch(each -> each.location().name().endsWith(line));
        assertThat(experiments)
                .extracting(Experiment::changePercent)
                .contains(50)
                .isSubsetOf(0, 50);
        assertThat(new Command(folder, COZ, "plot", "--text").succeed().out()).contains(line);
    }

    @Test
    void cozNamesItsSubcommands() {
        Command.Result result = new Command(folder, COZ, "walk").run();
        assertThat(result.status()).isEqualTo(2);
        assertThat(result.err()).contains("expected run or plot, not \"walk\"", "Usage: coz run");
    }

    @Test
    @Tag("slow")
    void cozsViewerPlotsOurExport() throws IOException {
        Path viewer = Peers.file("/usr/share/coz-profiler/viewer/index.htm", "coz-profiler");
        Path chromium = Peers.command("chromium", "chromium");
        String line = "frames.c:" + ExamplesTest.lineOf(Marked.EXAMPLES.resolve("frames.c"), "draw the scene");
        Marked run = Marked.by(
                new Command(folder, Product.LAUNCHER, "-S", line, "-s", "0,25,50,75", "--", FRAMES, 750), folder);

        Path page = folder.resolve("viewer.html");
        Files.writeString(
                page,
                Files.readString(viewer).replace("<head>", "<head><base href=\"" + viewer.toUri() + "\">")
                        + OPEN_PROFILE.formatted(
                                run.output().resolve("causal/experiments.coz").toUri()));
        List<String> flags = new ArrayList<>(List.of(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--host-resolver-rules=MAP * ~NOTFOUND",
                "--allow-file-access-from-files",
                "--virtual-time-budget=3000",
                "--user-data-dir=" + folder.resolve("browser")));
        if (System.getProperty("user.name").equals("root")) flags.add("--no-sandbox");
        String shown = new Command(folder, chromium, flags, "--dump-dom", page.toUri())
                .succeed()
                .out();

        assertThat(shown)
                .containsPattern("class=\"plot-title[^>]*>[^<]*" + line)
                .containsPattern("class=\"legend-entry\".*>frame<")
                .containsPattern("<circle[^>]* cy=\"[0-9]")
                .doesNotContain("alert-warning");
    }

    private void assertCountsWith(String includePath) {
        Path program = folder.resolve("program");
        new Command(folder, "cc", "-g", includePath, Marked.SOURCES.resolve("coz_macros.c"), "-o", program, "-ldl")
                .succeed();
        assertThat(new Command(folder, program).succeed().err()).isEmpty();
        assertThat(Marked.profile(folder, program).counts())
                .isEqualTo(Map.of("coz_macros.c:100", 3L, "named", 6L, "request", 3L));
    }
}
