package causal.system;

import static causal.system.Product.LAUNCHER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import causal.analysis.verdicts.Analysis;
import causal.analysis.verdicts.Finding;
import causal.core.Location;
import causal.core.Profile;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The default report on programs where plain pauses give a wrong gain. The tolerances allow for a noisy machine. */
@Tag("slow")
@Tag("statistical")
class TruthTest {
    private static final Path SOURCE = Product.PROGRAMS.resolve("truth.c");
    private static final int SECONDS = 6;
    private static final String OUTSIDE = "waits for input from outside";

    private Path folder;
    private Path program;
    private double printed;

    @BeforeEach
    void build(@TempDir Path scratch) {
        folder = scratch;
        Peers.file("/usr/include/liburing.h", "liburing-dev");
        Path libraries = Product.STAGE.resolve("lib");
        program = Cases.compile(
                folder, "truth.c", "-L" + libraries, "-Wl,-rpath," + libraries, "-lrocprof-sys-user", "-luring", "-lm");
    }

    private List<Finding> profile(Object... arguments) {
        Command.Result result = new Command(folder, LAUNCHER, "--", program, List.of(arguments))
                .env("ROCPROFSYS_OUTPUT_PATH", folder)
                .succeed();
        printed = Double.parseDouble(result.out());
        Profile profile = Profiled.profile(folder);
        return Analysis.rank(profile, Analysis.metrics(profile).get(0)).findings();
    }

    private static Location line(String mark) {
        return ParallelWork.line(SOURCE, "// " + mark);
    }

    private static Finding finding(List<Finding> findings, String mark) {
        return findings.stream()
                .filter(finding -> finding.location().equals(line(mark)))
                .findFirst()
                .orElseThrow();
    }

    @Test
    void busyNeighboursDoNotShrinkAGain() {
        List<Command.Running> neighbours = Stream.generate(
                        () -> new Command(folder, "sh", "-c", "while :; do :; done").start())
                .limit(2L * Runtime.getRuntime().availableProcessors())
                .toList();
        try {
            assertThat(finding(profile("alone", 2 * SECONDS), "alone").gain().value())
                    .isBetween(22.0, 50.0);
        } finally {
            neighbours.forEach(Command.Running::close);
        }
    }

    @Test
    void aLoopThatWatchesMemoryIsAWait() {
        List<Finding> findings = profile("spin", SECONDS);

        assertThat(findings.get(0).location()).isEqualTo(line("served"));
        assertThat(findings.get(0).gain().value()).isGreaterThan(35);
        assertThat(findings)
                .noneMatch(finding -> finding.location().equals(line("spinning")) && finding.sampleShare() > 0.05);
    }

    @Test
    void theThreadBehindADeepQueueLimitsTheGain() {
        Finding producer = finding(profile("queue", SECONDS), "queue");

        assertThat(producer.gain().value()).isBetween(5.0, 28.0);
    }

    @ParameterizedTest
    @ValueSource(strings = {"calls", "printing", "mapped", "ring"})
    void withOneThreadALineGainsHalfOfItsTimeAlsoWhereItWaitsUnseen(String name) {
        Finding finding = finding(profile(name, SECONDS), name);

        assertThat(finding.sampleShare()).isCloseTo(printed, withinPercentage(45));
        // A disk that others use too can drown the gain. The interval then has to say so.
        assertThat(finding.gain())
                .as("%s", finding.shape())
                .satisfiesAnyOf(
                        gain -> assertThat(gain.value()).isCloseTo(50 * printed, withinPercentage(45)),
                        gain -> assertThat(50 * printed).isBetween(gain.low(), gain.high()));
    }

    @Test
    void underAnOpenLoadALatencyGainsMoreThanThePausesShow() {
        Finding server = finding(profile("open", 2 * SECONDS), "open");

        assertThat(server.gain().value()).isBetween(30.0, 80.0);
        assertThat(server.gain().high()).isGreaterThan(45);
    }

    @Test
    void aProgramThatWaitsForAStrangerIsSaidTo() throws Exception {
        try (var server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            var echo = new FutureTask<>(() -> echo(server));
            new Thread(echo).start();
            List<Finding> findings = profile("client", SECONDS / 2, server.getLocalPort());

            assertThat(echo.get()).isPositive();
            assertThat(finding(findings, "other work").caveats()).anyMatch(caveat -> caveat.contains(OUTSIDE));
        }
    }

    private static long echo(ServerSocket server) throws IOException {
        try (Socket client = server.accept()) {
            return client.getInputStream().transferTo(client.getOutputStream());
        }
    }
}
