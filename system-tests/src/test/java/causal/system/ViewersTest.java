package causal.system;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** From a real run to the programs in which users look at it. */
@Tag("slow")
class ViewersTest {
    @TempDir
    Path folder;

    /** Until the report has a line that pays. */
    private void profile() {
        try (var run = new Profiled(
                folder,
                "--progress",
                "handle",
                "--",
                Pythons.named(Pythons.DEBIAN),
                Pythons.SCRIPTS.resolve("lines.py"))) {
            run.await(40, Profiled.SPED_UP)
                    .await(() ->
                            report("--format", "folded", "--weight", "gain").contains("lines.handle;"))
                    .succeed();
        }
    }

    private String report(Object... options) {
        return new Command(folder, Product.REPORT, List.of(options), "causal")
                .succeed()
                .out();
    }

    private String shown(Path chromium, String place) {
        List<String> flags = List.of(
                "--headless --no-sandbox --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync --dump-dom"
                        .split(" ", -1));
        String page = new Command(
                        folder,
                        chromium,
                        flags,
                        "--user-data-dir=" + folder.resolve("browser"),
                        folder.resolve("page.html").toUri() + place)
                .succeed()
                .out();
        return page.substring(page.indexOf("<main"), page.indexOf("</main>"));
    }

    @Test
    void thePageOfARunOnABusyMachineDrawsItsStacksAndSaysThatItWasBusy() {
        Path chromium = Peers.command("chromium", "chromium");
        String loops = "for i in $(seq $(nproc)); do sh -c 'while :; do :; done' & done; wait";
        try (var neighbours = new Command(folder, "sh", "-c", loops).start()) {
            profile();
            assertThat(neighbours.process().isAlive()).isTrue();
        }
        report("-o", "page.html");
        assertThat(shown(chromium, "#width=time"))
                .containsPattern("class=\"frame[^>]*aria-label=\"lines.handle\"")
                .contains("total += each * each % 7");
        assertThat(shown(chromium, "#page=run")).contains("The machine was busy: other programs used");
    }

    @Test
    void pprofReadsBothTheTimeAndTheGain() {
        Path go = Peers.command("go", "golang-go");
        profile();
        report("-o", "profile.pb.gz");
        for (String type : List.of("time", "gain")) {
            assertThat(new Command(
                                    folder,
                                    go,
                                    "tool",
                                    "pprof",
                                    "-top",
                                    "-lines",
                                    "-sample_index=" + type,
                                    "profile.pb.gz")
                            .succeed()
                            .out())
                    .contains("Type: " + type)
                    .containsPattern("[1-9][0-9.]*(ppm|m?s) .* lines\\.Café\\.計算 .*/lines\\.py:\\d+");
        }
    }
}
