package causal.system;

import static causal.system.Pythons.DEBIAN;
import static causal.system.Pythons.SCRIPTS;
import static causal.system.Pythons.place;
import static org.assertj.core.api.Assertions.assertThat;

import causal.core.Location;
import causal.core.Stack;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What differs between versions of CPython: their frames, their line tables, and how a place is counted. */
@Tag("slow")
class PythonVersionsTest {
    private static final Path LINES = SCRIPTS.resolve("lines.py");
    private static final String ORDERS = "shop/orders.py";

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"python=3.9", DEBIAN, "python=3.15"})
    void samplesCountForTheScriptsLines(String python) {
        Map<String, Predicate<Stack>> expected = Map.of(
                "a method",
                at("# its own").and(calledAs("lines.work", "lines.handle", "lines.Café.計算")),
                "a generator",
                at("# in a generator").and(calledAs("lines.handle", "lines.squares")),
                "a callback",
                at("# called back").and(calledAs("lines.handle", "lines.key")),
                "the standard library",
                at("# the standard library")
                        .and(stack -> stack.setting().callee().equals("json.dumps")),
                "a native library",
                at("# a native library").and(stack -> stack.frames().contains("deflate")),
                "the first generated code",
                stack -> stack.location().name().endsWith("/first.py:1"),
                "the code that took its place",
                stack -> stack.location().name().endsWith("/other.py:1"),
                "another thread",
                calledAs("threading.Thread.run", "lines.work"));
        try (var run = new Profiled(folder, "--", Pythons.named(python), LINES)) {
            expected.forEach((what, kind) ->
                    Profiled.waitUntil(what, () -> Profiled.stacks(folder).anyMatch(kind)));
            assertThat(run.succeed().out()).isEqualTo("unharmed\n");
        }
        assertThat(Profiled.sampledNames(folder)).allMatch(name -> name.matches(".*/(lines|first|other)\\.py:\\d+"));
        assertThat(Profiled.stacks(folder).flatMap(stack -> stack.frames().stream()))
                .noneMatch(frame -> frame.startsWith("_PyEval"));
    }

    private static Predicate<Stack> at(String comment) {
        Location line = ParallelWork.line(LINES, comment);
        return stack -> line.equals(stack.location());
    }

    private static Predicate<Stack> calledAs(String... functions) {
        return stack -> String.join(">", stack.frames()).contains(String.join(">", functions));
    }

    @ParameterizedTest
    @ValueSource(strings = {"python=3.9", DEBIAN, "python=3.15"})
    void everyKindOfPlaceIsCountedExactly(String python) {
        var visits = new LinkedHashMap<String, Long>();
        visits.put("handle", 20L);
        visits.put("shop.orders.Till.add", 60L);
        visits.put("orders.descend", 106L);
        visits.put("__main__.outer.inner", 20L);
        visits.put(place("places.py", "# in the script"), 20L);
        visits.put(place(ORDERS, "# a loop"), 80L);
        visits.put(place(ORDERS, "# several lines"), 60L);
        visits.put(place(ORDERS, "# a with"), 20L);
        visits.put("shop/" + place(ORDERS, "# a generator"), 20L);
        Map<String, Long> requests = Map.of(
                "descend",
                22L,
                "refuse",
                20L,
                "fetch",
                5L,
                place(ORDERS, "# a with") + "," + place(ORDERS, "# a generator"),
                20L);
        List<String> options = Stream.concat(
                        visits.keySet().stream().map(place -> "--progress=" + place),
                        requests.keySet().stream().map(place -> "--latency=" + place))
                .toList();
        Marked run = Marked.by(
                new Command(
                        folder,
                        Product.LAUNCHER,
                        options,
                        "--progress=Till.absent",
                        "--",
                        Pythons.named(python),
                        "-Xdev",
                        SCRIPTS.resolve("places.py")),
                folder);
        visits.putAll(requests);
        assertThat(run.result().out()).isEqualTo("unharmed\n");
        assertThat(run.counts()).isEqualTo(visits);
        assertThat(run.result().err()).containsOnlyOnce("matches no code").contains("Till.absent matches no code");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "python=3.10",
                "python=3.12",
                "python=3.13",
                "python=3.14",
                "python-freethreading=3.13",
                "python-freethreading=3.14"
            })
    void soItIsWithTheOthers(String python) {
        samplesCountForTheScriptsLines(python);
        everyKindOfPlaceIsCountedExactly(python);
    }

    @ParameterizedTest
    @ValueSource(strings = {"python=3.9", DEBIAN, "python=3.15"})
    void aRunningScriptIsAttachedToAgainAndAgain(String python) {
        Peers.tracing();
        try (var script = new Command(folder, Pythons.named(python), LINES).start()) {
            Profiled.waitUntil("the script", () -> Files.exists(folder.resolve("ready")));
            for (String point : List.of("handle", place("lines.py", "# a native library"))) {
                try (var run = new Profiled(folder, "--pid", script.process().pid(), "--progress", point)) {
                    run.await(() -> new Marked(new Command.Result(0, "", ""), folder)
                            .counts()
                            .containsKey(point));
                    run.await(() -> Profiled.stacks(folder).anyMatch(at("# its own")));
                    new Command(
                                    folder,
                                    "sh",
                                    "-c",
                                    "kill -INT $0",
                                    run.launcher().pid())
                            .succeed();
                    assertThat(run.awaitEnd().status()).isZero();
                }
            }
            new Command(folder, "touch", "stop").succeed();
            assertThat(script.finish()).isEqualTo(new Command.Result(0, "unharmed\n", ""));
        }
    }
}
