package causal.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import causal.core.Stack;
import causal.core.Tally;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Named places where perf is refused, as in a container: patched code must count exactly and do no harm. */
@EnabledOnOs(architectures = "amd64")
@Tag("slow")
class PatchesTest {
    private static final Path SOURCES = Product.PROGRAMS.resolve("unedited");
    private static final String NO_BREAKPOINTS = "and hardware breakpoints are not available";
    private static final List<String> PATCHABLE = List.of(
            "after_pushes",
            "long_branch",
            "long_jump",
            "direct_call",
            "pointer_call",
            "pointer_jump",
            "padded_return",
            "through_padding",
            "overlapping",
            "before_loop",
            "before_case",
            "before_cold_return",
            "relative_operand");

    @TempDir
    static Path folder;

    @BeforeAll
    static void build() {
        compile("gcc", "refuse", SOURCES.resolve("refuse.c"));
        compile("gcc", "shapes", "-fPIE", "-pie", SOURCES.resolve("shapes.c"), SOURCES.resolve("shapes.S"));
        compile("gcc", "orders", "-no-pie", SOURCES.resolve("orders.c"));
        compile("gcc", "plugin.so", "-shared", "-fPIC", SOURCES.resolve("plugin.c"));
        compile("g++", "leaving", "-rdynamic", SOURCES.resolve("leaving.cpp"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"--progress", "--latency"})
    void everyKindOfInstructionStillDoesItsWorkAndIsCountedOnce(String option) {
        Marked run = withoutPerf(each(option, PATCHABLE), "--", "./shapes", "each", 1000);
        assertThat(run.result().out()).isEqualTo(plainOutput("./shapes", "each", 1000));
        assertThat(run.counts()).isEqualTo(PATCHABLE.stream().collect(Collectors.toMap(name -> name, name -> 1000L)));
    }

    @Test
    void registersFlagsAndTheRedZoneStayAsTheyWere() throws IOException {
        assumeTrue(Files.readString(Path.of("/proc/cpuinfo")).contains(" avx "), "this processor has no AVX");
        List<String> timed = each("--latency", List.of("first_spot,second_spot", "leaf"));
        Marked run = withoutPerf("--progress", "first_spot", timed, "--", "./shapes", "registers", 50_000);
        assertThat(run.result().out()).isEqualTo("0 changed\n");
        assertThat(run.counts())
                .isEqualTo(Map.of("first_spot", 50_000L, "first_spot,second_spot", 50_000L, "leaf", 50_000L));
    }

    @Test
    void exceptionsBacktracesThreadExitsAndCoroutinesPassThroughATimedCall() {
        List<String> timed = List.of("throws", "jumps_to_thrower", "traces", "ends_thread", "yields", "looks_up");
        Marked run = withoutPerf(each("--latency", timed), "--", "./leaving", 100);
        assertThat(run.result().out()).isEqualTo("300 destroyed, 50 caught, 100 traced, 99 resumed, found 1\n");
        assertThat(run.counts())
                .containsAllEntriesOf(
                        Map.of("throws", 100L, "jumps_to_thrower", 100L, "traces", 100L, "ends_thread", 100L));
        assertThat(run.result().err())
                .contains("--latency looks_up misses visits: it cannot be patched, since it uses its own return");
    }

    @Test
    void samplesInStubsAndTimedCallsHaveWholeStacks(@TempDir Path output) {
        List<String> places = Stream.concat(each("--progress", PATCHABLE).stream(), Stream.of("--latency", "call_each"))
                .toList();
        try (var run = new Profiled(output, launcher(output, places, "--", folder.resolve("shapes"), "spin"))) {
            run.await(() -> Profiled.samples(output) > 400).succeed();
        }
        Map<Boolean, Long> whole = Profiled.profile(output).runs().stream()
                .flatMap(run -> run.tallies().stream())
                .flatMap(tally -> tally.samples().stream())
                .collect(Collectors.partitioningBy(
                        samples -> isWhole(samples.stack()), Collectors.summingLong(Tally.Samples::count)));
        // A few are from before and after main.
        assertThat(whole.get(false)).as("%s", whole).isLessThan(whole.get(true) / 40);
    }

    @Test
    void theCodeIsRestoredAndPatchedAgainWhileThreadsRunIt() {
        Marked run = withoutPerf(
                each("--progress", PATCHABLE),
                each("--latency", PATCHABLE),
                "--",
                "./shapes",
                "detach",
                200,
                addressInShim("restore_patched_code"),
                addressInShim("prepare_breakpoints"));
        assertThat(run.result().out()).isEqualTo("12 patched, 0 left, 0 more mappings, 0 wrong\n");
    }

    @Test
    void aLibraryIsPatchedEachTimeThatItIsLoaded(@TempDir Path output) {
        Command command = launcher(
                output,
                List.of("--progress", "plugin_hook", "--"),
                List.of(folder.resolve("orders"), "reload", 1000, folder.resolve("plugin.so")));
        Marked soFar = new Marked(new Command.Result(0, "", ""), output);
        try (var run = new Profiled(output, command)) {
            // One load has ten calls.
            Command.Result result = run.await(() -> soFar.counts().getOrDefault("plugin_hook", 0L) > 1000)
                    .succeed();
            assertThat(result.out()).startsWith("1000 handled");
        }
    }

    @Test
    void aCommandThatJoinsCanNameAPlaceInOneThatIsRunning(@TempDir Path output) {
        List<String> join =
                List.of("--join", "places-" + ProcessHandle.current().pid());
        Marked soFar = new Marked(new Command.Result(0, "", ""), output);
        Command first = launcher(output, join, "--progress", "long_jump", "--", folder.resolve("shapes"), "spin");
        try (var run = new Profiled(output, first)) {
            run.await(() -> soFar.counts().containsKey("long_jump"));
            launcher(output, join, "--progress", "direct_call", "--", "true").succeed();
            assertThat(run.await(() -> soFar.counts().containsKey("direct_call"))
                            .succeed()
                            .err())
                    .doesNotContain("matches no code");
        }
    }

    @Test
    void whatCannotBePatchedSafelyIsLeftAloneAndExplained() {
        Marked run = withoutPerf(
                each("--progress", List.of("falls_through", "undescribed", "hnadle")),
                each("--latency", List.of("own_return_address", "undescribed")),
                List.of("--", "./shapes", "each", 10));
        assertThat(run.result().out()).isEqualTo(plainOutput("./shapes", "each", 10));
        assertThat(run.counts().keySet()).doesNotContain("falls_through", "undescribed", "own_return_address");
        assertThat(run.result().err())
                .contains(
                        "--progress falls_through misses visits: it cannot be patched, since no instruction there has"
                                + " room for a jump, " + NO_BREAKPOINTS,
                        "since it has no unwind table, " + NO_BREAKPOINTS,
                        "since it uses its own return address, " + NO_BREAKPOINTS,
                        "--latency undescribed is not counted in",
                        "--progress hnadle matches no code");
    }

    @Test
    void aProcessThatMayNotChangeItsCodeIsToldSo() {
        Marked run = withoutPerf("--progress", "handle", "--", "./refuse", "patches", "./orders", "one", 100);
        assertThat(run.result().out()).startsWith("100 handled");
        assertThat(run.result().err())
                .contains("since the process may not change its code (Operation not permitted), " + NO_BREAKPOINTS);
    }

    private static boolean isWhole(Stack stack) {
        return stack.location() != null && stack.frames().contains("main");
    }

    private static void compile(String compiler, String output, Object... words) {
        new Command(folder, compiler, "-O2", "-g", List.of(words), "-o", output, "-pthread", "-ldl").succeed();
    }

    private static List<String> each(String option, List<String> places) {
        return places.stream().flatMap(place -> Stream.of(option, place)).toList();
    }

    private static Command launcher(Path in, Object... words) {
        return new Command(in, folder.resolve("refuse"), "perf", Product.LAUNCHER, List.of(words));
    }

    private static Marked withoutPerf(Object... words) {
        return Marked.by(launcher(folder, words), folder);
    }

    private static String plainOutput(Object... words) {
        return new Command(folder, words).succeed().out();
    }

    private static String addressInShim(String function) {
        return plainOutput("nm", Product.SHIM)
                .lines()
                .filter(line -> line.endsWith(" " + function))
                .findFirst()
                .orElseThrow()
                .split(" ", 2)[0];
    }
}
