package causal.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import causal.core.Latency;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Progress points that are named on the command line, in native programs, counted in each of the two ways. */
@Tag("slow")
class UneditedTest {
    private static final Path SOURCES = Product.PROGRAMS.resolve("unedited");

    enum Means {
        PATCHES("perf"),
        BREAKPOINTS("patches");

        private final String refused;

        Means(String refused) {
            this.refused = refused;
        }
    }

    @TempDir
    static Path folder;

    @BeforeAll
    static void build() {
        new Command(folder, "gcc", SOURCES.resolve("has_breakpoints.c"), "-o", "has-breakpoints").succeed();
        new Command(folder, "gcc", SOURCES.resolve("refuse.c"), "-o", "refuse").succeed();
        new Command(folder, "gcc", "-O2", "-g", SOURCES.resolve("orders.c"), "-o", "orders", "-pthread", "-ldl")
                .succeed();
        new Command(folder, "gcc", "-O2", "-g", "-shared", "-fPIC", SOURCES.resolve("plugin.c"), "-o", "plugin.so")
                .succeed();
    }

    @ParameterizedTest
    @EnumSource
    void countsAFunctionAndALineInEveryThreadAndProcess(Means means) throws IOException {
        String line = "orders.c:" + lineOf("/* done */");
        Marked run = counted(means, "--progress", "handle", "--progress", line, "--", "./orders", "everywhere", 300);
        assertThat(run.counts()).isEqualTo(Map.of("handle", 1200L, line, 1200L));
        assertThat(run.result().out())
                .isEqualTo(new Command(folder, "./orders", "everywhere", 300)
                        .succeed()
                        .out());
    }

    @ParameterizedTest
    @EnumSource
    void countsInALibraryThatIsLoadedLater(Means means) {
        Marked run = counted(means, "--progress", "plugin_hook", "--", "./orders", "plugin", 3000, "./plugin.so");
        assertThat(run.counts().get("plugin_hook")).isBetween(1000L, 3000L);
        assertThat(run.experiments()).isNotEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void timesOnlyTheOutermostCallFromEachOfTwoCallSites(Means means) {
        Marked run = counted(means, "--latency", "nap", "--", "./orders", "naps", 300);
        assertThat(run.counts()).isEqualTo(Map.of("nap", 300L));
        // Three levels sleep for a millisecond each. The innermost alone would show one.
        assertThat(baselineLatencies(run)).isNotEmpty().allMatch(nanos -> nanos > 2_900_000);
    }

    @ParameterizedTest
    @EnumSource
    void closesACallThatIsLeftByAJump(Means means) {
        assertThat(counted(means, "--latency", "give_up", "--", "./orders", "jumps", 50)
                        .counts()
                        .get("give_up"))
                .isBetween(49L, 50L);
    }

    @ParameterizedTest
    @EnumSource
    void timesTheWayBetweenTwoPlaces(Means means) {
        Marked run = counted(means, "--latency", "parse,price", "--", "./orders", "paced", 2000);
        assertThat(run.counts()).isEqualTo(Map.of("parse,price", 2000L));
        assertThat(baselineLatencies(run)).isNotEmpty().allMatch(nanos -> nanos > 20_000);
    }

    @Test
    void warnsOfAPointThatIsTooHotAndStillCountsIt() {
        Marked run = counted(Means.BREAKPOINTS, "--progress", "tiny", "--", "./orders", "tiny", 150_000);
        assertThat(run.result().err()).contains("--progress tiny is passed", "distorts the result");
        assertThat(run.counts().get("tiny")).isBetween(149_000L, 150_000L);
    }

    @Test
    void refusesALatencyWithOneLine() {
        Command.Result result =
                new Command(folder, Product.LAUNCHER, "--latency", "orders.c:9", "--", "./orders", "one", 1).run();
        assertThat(result.status()).isEqualTo(1);
        assertThat(result.out()).isEmpty();
        assertThat(result.err()).contains("--latency BEGIN,END");
    }

    @Test
    void aRunWithoutPointsShowsHotLinesAndProposesSome() throws IOException {
        String said = profile("--", "./orders", "one", 3000).result().err();
        assertThat(said)
                .containsSubsequence("--progress handle", "--progress price", "orders.c:" + lineOf("/* hottest */"))
                .doesNotContain("--progress serve", "--progress main");
    }

    @Test
    void ranksRedisUnderItsOwnLoadGenerator() throws IOException {
        Peers.command("redis-server", "redis-server");
        int port;
        try (var free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        String script = """
                redis-server --bind 127.0.0.1 --port $0 --save '' &
                until redis-cli -h 127.0.0.1 -p $0 ping; do sleep 0.1; done
                timeout 3 redis-benchmark -h 127.0.0.1 -p $0 -q -l -c 4 -t lrange_600
                kill $!; wait""";
        Marked run = counted(Means.PATCHES, "--progress", "processCommand", "--", "sh", "-c", script, port);
        assertThat(run.counts().get("processCommand")).isGreaterThan(1000);
        assertThat(run.experiments()).hasSizeGreaterThan(3);
        assertThat(new Command(folder, Product.REPORT, run.output()).succeed().out())
                .contains("processCommand");
    }

    private static Marked profile(Object... words) {
        return Marked.by(new Command(folder, Product.LAUNCHER, List.of(words)), folder);
    }

    /** With the other way refused to the program. */
    private static Marked counted(Means means, Object... words) {
        assumeTrue(
                means == Means.PATCHES
                        ? System.getProperty("os.arch").equals("amd64")
                        : new Command(folder, "./has-breakpoints").run().status() == 0,
                "this machine cannot count in that way");
        var all = new ArrayList<>(List.of(words));
        all.addAll(all.indexOf("--") + 1, List.of("./refuse", means.refused));
        return profile(all);
    }

    private static List<Long> baselineLatencies(Marked run) {
        return run.experiments().stream()
                .filter(experiment -> experiment.isBaseline())
                .flatMap(experiment -> experiment.latencies().stream())
                .filter(latency -> latency.departures() > 0)
                .map(UneditedTest::longest)
                .toList();
    }

    private static long longest(Latency latency) {
        return latency.histogram().stream()
                .mapToLong(Latency.Bucket::nanos)
                .max()
                .orElse(0);
    }

    private static int lineOf(String text) throws IOException {
        List<String> lines = Files.readAllLines(SOURCES.resolve("orders.c"));
        return lines.indexOf(lines.stream()
                        .filter(line -> line.contains(text))
                        .findFirst()
                        .orElseThrow())
                + 1;
    }
}
