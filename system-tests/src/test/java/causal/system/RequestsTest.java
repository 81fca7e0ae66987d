package causal.system;

import static org.assertj.core.api.Assertions.assertThat;

import causal.analysis.estimation.Metric;
import causal.analysis.estimation.Metric.Measure;
import causal.analysis.verdicts.Analysis;
import causal.core.Latency;
import causal.core.Stack;
import causal.core.Tally;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A server with no progress point, and this test as its client. */
@Tag("slow")
class RequestsTest {
    private static final long MILLISECOND = 1_000_000;

    @TempDir
    Path folder;

    private SocketAddress address;
    private String name;
    private long asked;
    private long thinkNanos;

    @BeforeEach
    void choosePort() throws IOException {
        int port = Peers.freePort();
        address = new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
        name = "port " + port;
    }

    @Test
    void anAnswerInPartsCountsOnceAndLastsToItsLastPart() throws IOException {
        try (var run = serve("parts");
                var connection = connect()) {
            askUntil(run, connection, () -> latencies().count() >= 6);
            run.succeed();
        }
        Map<String, Long> counts = counts();
        assertThat(counts).containsOnlyKeys("requests on " + name, "response time on " + name);
        assertThat(counts.values()).allMatch(count -> count <= asked);
        assertThat(Analysis.metrics(Profiled.profile(folder)))
                .startsWith(new Metric("requests on " + name, Measure.THROUGHPUT))
                .contains(new Metric("response time on " + name, Measure.P99_LATENCY));
        var baselines = Profiled.experiments(folder)
                .filter(each -> each.isBaseline())
                .flatMap(each -> each.latencies().stream())
                .toList();
        // The server sleeps for 10 ms between the parts. A window may close in that sleep.
        assertThat(baselines.stream().mapToLong(Latency::inFlightNanos).sum())
                .isGreaterThan(5
                        * MILLISECOND
                        * baselines.stream().mapToLong(Latency::departures).sum());
    }

    @ParameterizedTest
    @ValueSource(strings = {"plain", "stdio"})
    void aUnixSocketWithAConnectionForEachRequest(String kind) {
        name = folder.resolve("socket").toString();
        address = UnixDomainSocketAddress.of(name);
        try (var run = serve(kind)) {
            run.await(() -> {
                for (int i = 0; i < 30; i++) askOnce();
                return !counts().isEmpty();
            });
            run.succeed();
        }
        assertThat(counts()).containsOnlyKeys("requests on " + name, "response time on " + name);
    }

    @Test
    void waitingForAClientIsNothingToOptimise() throws IOException {
        thinkNanos = 3 * MILLISECOND;
        try (var run = serve("plain");
                var connection = connect()) {
            askUntil(run, connection, () -> latencies().findAny().isPresent());
            run.succeed();
        }
        String reading = Cases.scope("../points/server.c", "waits for the client");
        assertThat(Profiled.stacks(folder))
                .isNotEmpty()
                .noneMatch(stack -> stack.activity() == Stack.Activity.WAITING
                        && stack.location().name().endsWith(reading));
    }

    @Test
    void theUsersOwnPointTakesTheirPlace() throws IOException {
        try (var run = serve("marked");
                var connection = connect()) {
            askUntil(run, connection, () -> talliedSeconds() > 2);
            run.succeed();
        }
        assertThat(counts()).isEqualTo(Map.of("own", asked));
    }

    @Test
    void aBatchJobWithAStatusPortIsNoServer() throws IOException {
        thinkNanos = 100 * MILLISECOND;
        try (var run = serve("batch");
                var connection = connect()) {
            askUntil(run, connection, () -> talliedSeconds() > 2 && asked > 15);
            run.succeed();
        }
        assertThat(counts()).isEmpty();
    }

    private Profiled serve(String kind) {
        Path lib = Product.STAGE.resolve("lib");
        Path server = Cases.compile(folder, "points/server.c", "-L" + lib, "-Wl,-rpath," + lib, "-lrocprof-sys-user");
        Path listening = Cases.compile(folder, "points/listening.c");
        return new Profiled(
                folder,
                new Command(folder, listening, name.replaceFirst("^port ", ""), Product.LAUNCHER, "--", server, kind));
    }

    private SocketChannel connect() {
        SocketChannel[] connection = new SocketChannel[1];
        Profiled.waitUntil("the socket", () -> {
            try {
                connection[0] = SocketChannel.open(address);
                return true;
            } catch (IOException notYet) {
                return false;
            }
        });
        return connection[0];
    }

    private void askUntil(Profiled run, SocketChannel connection, BooleanSupplier condition) {
        run.await(() -> {
            for (long end = System.nanoTime() + 200 * MILLISECOND; System.nanoTime() < end; ) ask(connection);
            return condition.getAsBoolean();
        });
        try {
            connection.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void askOnce() {
        try (var connection = connect()) {
            ask(connection);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void ask(SocketChannel connection) {
        try {
            connection.write(ByteBuffer.wrap(new byte[] {'?'}));
            assertThat(Channels.newInputStream(connection).readNBytes(2))
                    .asString()
                    .isEqualTo("ab");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        asked++;
        LockSupport.parkNanos(thinkNanos);
    }

    private Map<String, Long> counts() {
        return new Marked(new Command.Result(0, "", ""), folder).counts();
    }

    private Stream<Latency> latencies() {
        return Profiled.experiments(folder).flatMap(each -> each.latencies().stream());
    }

    private double talliedSeconds() {
        return Profiled.profile(folder).runs().stream()
                        .flatMap(run -> run.tallies().stream())
                        .mapToLong(Tally::wallNanos)
                        .sum()
                / 1e9;
    }
}
