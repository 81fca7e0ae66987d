package causal.system;

import static org.assertj.core.api.Assertions.assertThat;

import causal.analysis.verdicts.Analysis;
import causal.core.Experiment;
import causal.core.Latency;
import causal.core.Location;
import causal.core.Profile;
import causal.core.Stack;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Programs in Go, built by an old and a new toolchain. */
class GoTest {
    private static final Path SOURCES = Product.PROGRAMS.resolve("go");
    private static final String DYNAMIC = "-ldflags=all=-linkmode=external";
    private static final Location COLLECTOR = Location.function("[garbage collector]");
    private static final Map<List<Object>, Path> BUILT = new HashMap<>();

    enum Go {
        DEBIANS,
        NEWEST;

        Path command() {
            return this == DEBIANS
                    ? Peers.command("go", "golang-go")
                    : Peers.conda("go-nocgo=1.26").resolve("bin/go");
        }
    }

    @TempDir
    static Path programs;

    @TempDir
    Path folder;

    @ParameterizedTest
    @EnumSource
    void timeCountsForTheUsersOwnLines(Go go) {
        assertHasLines(cases(go));
    }

    @ParameterizedTest
    @CsvSource({"DEBIANS, external", "NEWEST, internal"})
    @Tag("slow")
    void aStrippedAndMovableProgramHasItsLinesAndPlaces(Go go, String linker) {
        Path program = build(
                go,
                SOURCES.resolve("cases"),
                "-buildmode=pie",
                "-trimpath",
                "-tags=libc",
                "-ldflags=all=-s -w -linkmode=" + linker);
        assertHasLines(program);
        assertCountsExactly(program);
    }

    private void assertHasLines(Path program) {
        List<Predicate<Stack>> wanted = List.of(
                at("// stirs")
                        .and(calledBy("// inlines"))
                        .and(inside("main.main", "main.lines", "main.leaf", "main.stir")),
                at("// sorts")
                        .and(stack -> stack.frames().stream().anyMatch(frame -> frame.matches("(sort|slices)\\..*"))),
                at("// reads the clock").and(inside("main.main", "main.lines", "time.Now")),
                stack -> COLLECTOR.equals(stack.location()));
        Marked run = Marked.until(
                soFar -> wanted.stream()
                        .allMatch(each -> Profiled.stacks(soFar.output()).anyMatch(each)),
                folder,
                "--progress",
                "main.visit",
                "--",
                program,
                "lines");
        assertThat(Profiled.sampledNames(run.output()))
                .allMatch(name -> name.equals(COLLECTOR.name()) || name.matches(".*cases/main\\.go:\\d+"));
        assertThat(run.result().err()).doesNotContain("-g", "not followed");
    }

    @ParameterizedTest
    @EnumSource
    void placesCountExactlyThroughGrowingStacksAndPanics(Go go) {
        assertCountsExactly(cases(go));
    }

    private void assertCountsExactly(Path program) {
        String lookUp = lineOf("cases/places.go", "// looks up");
        Map<String, Long> counted = Map.of(
                "main.handle",
                100L,
                "descend",
                2000L,
                "main.inlined",
                100L,
                "table.get",
                100L,
                "main.larger",
                100L,
                lookUp,
                100L);
        List<String> options = counted.keySet().stream()
                .flatMap(place -> Stream.of("--progress", place))
                .toList();
        assertThat(countsOf(program, options)).isEqualTo(counted);
        // A call that ends in a panic is not timed, but one that recovers is.
        assertThat(countsOf(program, List.of("--latency", "main.handle", "--latency", "main.(*table).get")))
                .isEqualTo(Map.of("main.handle", 100L, "main.(*table).get", 50L));
    }

    private Map<String, Long> countsOf(Path program, List<String> options) {
        Marked run = Marked.by(new Command(folder, Product.LAUNCHER, options, "--", program, "counts"), folder);
        assertThat(run.result().out()).isEqualTo("unharmed\n");
        assertThat(run.result().err()).doesNotContain("patched", "matches no code");
        return run.counts();
    }

    @ParameterizedTest
    @EnumSource
    @Tag("slow")
    void theRuntimeBearsPatchesAndPausesWhileItLooksAtStacks(Go go) {
        Marked run = Marked.until(
                soFar -> soFar.experiments().stream().filter(Profiled.SPED_UP).count() >= 10,
                folder,
                "--progress",
                "main.visit",
                "--progress",
                "main.inlined",
                "--latency",
                "main.descend",
                "--latency",
                "main.handle,main.larger",
                "--",
                cases(go),
                "ordeal");
        assertThat(run.result().out()).isEqualTo("unharmed\n");
    }

    @ParameterizedTest
    @EnumSource
    void aSleepIsSampledAtItsLineAndOnlyEverLengthened(Go go) {
        Predicate<Stack> asleep = at("// sleeps").and(stack -> stack.activity() == Stack.Activity.WAITING);
        Marked run = Marked.until(
                soFar -> soFar.experiments().stream().filter(Profiled.SPED_UP).count() >= 4
                        && Profiled.stacks(soFar.output()).anyMatch(asleep),
                folder,
                "--progress",
                "main.visit",
                "-s",
                "60",
                "--",
                cases(go),
                "sleeper");
        assertThat(run.result().out()).isEqualTo("unharmed\n");
    }

    @ParameterizedTest
    @EnumSource
    void thePackageIsSilentAloneAndCountsUnderTheProfiler(Go go) {
        Path batches = build(go, Marked.EXAMPLES.resolve("bindings/go"), DYNAMIC);
        Command.Result alone = new Command(folder, batches, 25).succeed();
        assertThat(alone.out()).startsWith("25 batches");
        assertThat(alone.err()).isEmpty();
        Marked run = Marked.profile(folder, batches, 25);
        assertThat(run.result().out()).isEqualTo(alone.out());
        assertThat(run.counts()).isEqualTo(Map.of("batch", 25L, "item", 100L));
        assertThat(Product.STAGE.resolve("share/rocprof-sys-causal/go/go.mod")).exists();
    }

    @Test
    void requestsArePairedByGoroutineAndByToken() {
        Marked run = Marked.until(
                soFar -> Stream.of("paired", "token").allMatch(point -> timed(soFar, point) >= 100),
                folder,
                "-s",
                "0",
                "--",
                cases(Go.NEWEST),
                "requests");
        assertThat(latencies(run).flatMap(each -> each.histogram().stream()))
                .allMatch(bucket -> bucket.nanos() > 1_900_000);
        assertThat(run.result().err()).doesNotContain("percentile");
    }

    private static long timed(Marked run, String point) {
        return latencies(run)
                .filter(each -> each.point().equals(point))
                .flatMap(each -> each.histogram().stream())
                .mapToLong(Latency.Bucket::count)
                .sum();
    }

    private static Stream<Latency> latencies(Marked run) {
        return run.experiments().stream().map(Experiment::latencies).flatMap(List::stream);
    }

    @ParameterizedTest
    @EnumSource
    @Tag("slow")
    void cAndGoFormOneStack(Go go) {
        Path program = build(go, SOURCES.resolve("withc"));
        List<Predicate<Stack>> wanted = List.of(
                at("withc/grind.c", "/* grinds */").and(inside("main.main", "grind")),
                at("withc/main.go", "// is called back").and(inside("main.main", "main.back")));
        Marked run = Marked.until(
                soFar -> wanted.stream()
                        .allMatch(each -> Profiled.stacks(soFar.output()).anyMatch(each)),
                folder,
                "--progress",
                "main.back",
                "--",
                program);
        assertThat(Profiled.sampledNames(run.output())).allMatch(name -> name.contains("/withc/"));
    }

    @ParameterizedTest
    @CsvSource({
        "DEBIANS, CGO_ENABLED=0 go build, linked statically",
        "NEWEST, CGO_ENABLED=0 go build, linked statically",
        "DEBIANS, go build -ldflags=-linkmode=external, without cgo",
        "NEWEST, CGO_ENABLED=0 go build -buildmode=pie, without cgo"
    })
    @Tag("slow")
    void aStaticProgramRunsAndIsToldTheLineThatMendsIt(Go go, String build, String cause) throws IOException {
        Files.writeString(folder.resolve("go.mod"), "module answer\n");
        Files.writeString(
                folder.resolve("main.go"),
                "package main\n//go:noinline\nfunc six() { println(6) }\nfunc main() { six() }\n");
        runWith(go, build);
        String told = new Command(folder, Product.LAUNCHER, "--", "./answer")
                .succeed()
                .err();
        Matcher line = Pattern.compile("Build it with: (.*)").matcher(told);
        assertThat(told).contains("6\n", cause);
        assertThat(line.find()).isTrue();
        runWith(go, line.group(1));
        assertThat(Marked.by(new Command(folder, Product.LAUNCHER, "--progress", "main.six", "--", "./answer"), folder)
                        .counts())
                .isEqualTo(Map.of("main.six", 1L));
    }

    private void runWith(Go go, String line) {
        new Command(folder, "sh", "-c", line)
                .env("PATH", go.command().getParent() + ":" + System.getenv("PATH"))
                .env("CC", "gcc")
                .succeed();
    }

    /** The runtime itself finds its list of files another way. */
    @Test
    void aDamagedTableIsExplainedAndTheProgramRuns() throws IOException {
        ByteBuffer file = ByteBuffer.wrap(Files.readAllBytes(cases(Go.DEBIANS))).order(ByteOrder.LITTLE_ENDIAN);
        int header = IntStream.range(0, file.limit() / 8)
                .filter(word -> file.getLong(8 * word) == 0x08010000fffffff0L)
                .findFirst()
                .orElseThrow();
        file.putLong(8 * header + 48, Long.MAX_VALUE / 2);
        Path damaged = Files.copy(cases(Go.DEBIANS), folder.resolve("damaged"));
        Files.write(damaged, file.array());
        Command.Result result = Marked.profile(folder, damaged, "counts").result();
        assertThat(result.out()).isEqualTo("unharmed\n");
        assertThat(result.err()).contains("its goroutines are not followed").doesNotContain("Exception");
    }

    @Test
    @Tag("slow")
    void aRunningProgramIsProfiledTwiceAndLeftUnharmed() {
        Peers.tracing();
        try (Command.Running service = new Command(folder, cases(Go.NEWEST), "lines").start()) {
            Profiled.waitUntil("the program", () -> Files.exists(folder.resolve("ready")));
            for (String name : List.of("first", "second")) {
                Path output = folder.resolve(name);
                Command attach = new Command(
                        folder, Product.LAUNCHER, "--pid", service.process().pid(), "--progress", "main.visit");
                try (var run = new Profiled(output, attach)) {
                    run.await(1, Profiled.SPED_UP)
                            .await(() -> Profiled.stacks(output).anyMatch(at("// sorts")));
                    new Command(
                                    folder,
                                    "sh",
                                    "-c",
                                    "kill -INT $0",
                                    run.launcher().pid())
                            .succeed();
                    run.awaitEnd();
                }
            }
            new Command(folder, "touch", "stop").succeed();
            assertThat(service.finish().out()).isEqualTo("unharmed\n");
        }
    }

    /** The true gains are a third and nothing. The tolerances allow for a noisy machine. */
    @ParameterizedTest
    @CsvSource({"DEBIANS, pipeline, 17, 45", "NEWEST, sleeper, -12, 12"})
    @Tag("slow")
    @Tag("statistical")
    void theGainIsThatOfReallyBeingFaster(Go go, String name, double least, double most) {
        Marked run = Marked.until(
                soFar -> soFar.experiments().stream().filter(Profiled.SPED_UP).count() >= 20,
                folder,
                "--progress",
                "main.visit",
                "-m",
                "function",
                "-F",
                "main.maker",
                "-s",
                "0,50",
                "--",
                cases(go),
                name);
        Profile profile = run.read();
        assertThat(Analysis.rank(profile, Analysis.metrics(profile).get(0))
                        .findings()
                        .get(0)
                        .gain()
                        .value())
                .isBetween(least, most);
    }

    private static Path cases(Go go) {
        return build(go, SOURCES.resolve("cases"), DYNAMIC);
    }

    private static Path build(Go go, Path source, String... flags) {
        return BUILT.computeIfAbsent(List.of(go, source, List.of(flags)), key -> {
            Path program = programs.resolve("program" + BUILT.size());
            new Command(
                            programs,
                            "sh",
                            "-c",
                            "cd \"$0\" && exec \"$@\"",
                            source,
                            go.command(),
                            "build",
                            "-buildvcs=false",
                            List.of(flags),
                            "-o",
                            program)
                    .env("CGO_ENABLED", 1)
                    .env("CC", "gcc")
                    .succeed();
            return program;
        });
    }

    private static Predicate<Stack> at(String comment) {
        return at("cases/main.go", comment);
    }

    private static Predicate<Stack> at(String file, String comment) {
        String line = lineOf(file, comment);
        return stack -> stack.location() != null && stack.location().name().endsWith(line);
    }

    private static Predicate<Stack> calledBy(String comment) {
        String line = lineOf("cases/main.go", comment);
        return stack -> stack.caller().endsWith(line);
    }

    /** Outermost first. */
    private static Predicate<Stack> inside(String... functions) {
        List<String> wanted = List.of(functions);
        return stack ->
                stack.frames().stream().filter(wanted::contains).toList().equals(wanted);
    }

    private static String lineOf(String file, String comment) {
        try {
            List<String> lines = Files.readAllLines(SOURCES.resolve(file));
            return file + ":"
                    + IntStream.rangeClosed(1, lines.size())
                            .filter(number -> lines.get(number - 1).endsWith(comment))
                            .findFirst()
                            .orElseThrow();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
