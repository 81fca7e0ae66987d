package causal.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import causal.core.Location;
import causal.core.Stack;
import causal.core.Tally;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Programs on the JVM, with no edit and no flag for it. */
class JvmTest {
    private static final Path SHOP = Product.PROGRAMS.resolve("jvm/shop/Shop.java");
    private static final Path SCALE = Product.PROGRAMS.resolve("jvm/scale.c");
    private static final Path JAVA = Path.of(System.getProperty("java.home"), "bin/java");
    private static final String COLLECTOR = "[garbage collector]";
    private static final int LONG_MILLIS = 100_000;

    @TempDir
    static Path folder;

    @BeforeAll
    static void build() throws IOException {
        Path source = Files.copy(
                SHOP,
                Files.createDirectories(folder.resolve("src/main/java/shop")).resolve("Shop.java"));
        String[] words = {"--release", "17", "-d", folder + "/target/classes", source.toString()};
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, words))
                .isZero();
    }

    @Test
    void ranksInlinedLinesByTheirTrueSharesInAJvmThatAScriptStarts() throws IOException {
        String script = JAVA + " -cp " + classes() + " shop.Shop compute " + LONG_MILLIS + "; true";
        String quarter = line("// a quarter");
        Marked run = Marked.until(
                soFar -> hasPausedInShop(soFar)
                        && nanosByLocation(soFar, Stack.Activity.RUNNING).getOrDefault(quarter, 0L) > 500_000_000,
                folder,
                List.of("--progress", "Shop.handle", "--progress", line("// done"), "--", "sh", "-c", script));
        long handled = handled(run);
        assertThat(run.counts()).isEqualTo(Map.of("Shop.handle", handled, line("// done"), handled));
        Map<String, Long> nanos = nanosByLocation(run, Stack.Activity.RUNNING);
        // Neither loop has a safepoint.
        assertThat((double) nanos.get(line("// three quarters")) / nanos.get(line("// a quarter")))
                .isBetween(2.0, 4.5);
        assertThat(nanos.keySet()).allMatch(name -> name.startsWith("shop/Shop.java:") || name.equals(COLLECTOR));
        assertThat(run.experiments()).allMatch(each -> each.startNanos() > 500_000_000);
        assertThat(new Command(folder, Product.REPORT, run.output()).succeed().out())
                .contains("for (int n = 300;");
    }

    @Test
    void leavesOptionsEnvironmentAndThreadsAsTheyWere() {
        Marked run = profile("--progress", "Shop.handle", "--", shop(JAVA, "-Xcheck:jni", "describe", 0));
        assertThat(run.result().out()).isEqualTo("[-Xcheck:jni] null 1\n0\n");
        assertThat(run.result().err()).doesNotContain("Picked up", "debug info");
    }

    @Test
    void samplesSleepsParksAndTimedWaitsAtTheirLines() throws IOException {
        Marked run = until(
                JvmTest::hasHandledMany, "--latency", line("// sleeps") + "," + line("// waits"), "--", shop("wait"));
        assertThat(run.counts()).containsValue(handled(run));
        assertThat(nanosByLocation(run, Stack.Activity.WAITING))
                .containsKeys(line("// sleeps"), line("// parks"), line("// waits"));
    }

    @Test
    void timesAMethodThatThrows() throws IOException {
        Marked run = until(
                JvmTest::hasHandledMany,
                "--latency",
                "shop.Shop.refund(long)",
                "--progress",
                line("// refuses"),
                "--",
                shop("fail"));
        assertThat(run.counts())
                .isEqualTo(Map.of("shop.Shop.refund(long)", handled(run), line("// refuses"), handled(run)));
    }

    @Test
    @Tag("slow")
    void showsTheNativeLinesOfJniCode() throws IOException {
        new Command(folder, "gcc", "-O1", "-g", "-shared", "-fPIC", SCALE, "-o", "libscale.so").succeed();
        Marked run = until(
                soFar -> hasRun(soFar, 200),
                "--",
                shop(JAVA, "-Dlibrary=" + folder + "/libscale.so", "native", LONG_MILLIS));
        assertThat(samples(run))
                .anyMatch(each -> Objects.equals(each.stack().location(), Location.line(SCALE.toString(), 4))
                        && each.stack().frames().contains("shop.Shop.main(String[])"));
    }

    @Test
    @Tag("slow")
    void scopesByPackageAndMethodAndProposesAProgressPoint() {
        Marked run = until(
                soFar -> hasRun(soFar, 500),
                "-m",
                "function",
                "-S",
                "shop",
                "-FE",
                "Shop.parse",
                "--",
                shop("compute"));
        assertThat(nanosByLocation(run, Stack.Activity.RUNNING))
                .containsKeys("shop.Shop.price(long)", "shop.Shop.handle()")
                .doesNotContainKeys("shop.Shop.parse(long)", COLLECTOR);
        assertThat(run.result().err()).contains("--progress 'shop.Shop.price(long)'");
    }

    @ParameterizedTest
    @CsvSource({"false, G1", "false, Parallel", "false, Z", "true, G1", "true, Parallel", "true, Z"})
    @Tag("slow")
    void pausesAmidMonitorsAndCollections(boolean newest, String collector) throws IOException {
        String computes = line("// three quarters");
        Marked run = until(
                soFar -> hasPausedInShop(soFar)
                        && nanosByLocation(soFar, Stack.Activity.RUNNING)
                                .keySet()
                                .containsAll(List.of(COLLECTOR, computes)),
                "-w",
                "0.1",
                "--progress",
                "Shop.restock",
                "--",
                shop(newest ? newestJava() : JAVA, "-XX:+Use" + collector + "GC", "crowd", LONG_MILLIS));
        assertThat(run.counts()).isEqualTo(Map.of("Shop.restock", handled(run)));
        // HotSpot polls for a monitor with timeouts, but that is a wait for another thread.
        assertWaitsForPeer(run, line("// queues"));
    }

    @ParameterizedTest
    @CsvSource({"false, -XX:ArchiveClassesAtExit, -XX:SharedArchiveFile", "true, -XX:AOTCacheOutput, -XX:AOTCache"})
    @Tag("slow")
    void profilesClassesThatComeFromACache(boolean newest, String writes, String reads) throws IOException {
        Path java = newest ? newestJava() : JAVA;
        Path jar = Files.createTempDirectory(folder, "cached").resolve("shop.jar");
        String cache = "=" + jar.resolveSibling("cache");
        new Command(folder, JAVA.resolveSibling("jar"), "cf", jar, "-C", classes(), ".").succeed();
        assumeTrue(
                new Command(folder, java, writes + cache, "-cp", jar, "shop.Shop", "compute", 50)
                                .run()
                                .status()
                        == 0,
                writes + " is missing: install JDK 25 or later");
        String computes = line("// three quarters");
        Marked run = until(
                soFar -> nanosByLocation(soFar, Stack.Activity.RUNNING).containsKey(computes),
                "-w",
                "0.1",
                "--progress",
                "Shop.handle",
                "--progress",
                line("// done"),
                "--",
                List.of(
                        java,
                        reads + cache,
                        newest ? "-XX:AOTMode=on" : "-Xshare:on",
                        "-cp",
                        jar,
                        "shop.Shop",
                        "compute",
                        LONG_MILLIS));
        assertThat(run.counts()).isEqualTo(Map.of("Shop.handle", handled(run), line("// done"), handled(run)));
    }

    @Test
    void takesAWaitForAMonitorInOptimisedCodeForOneOnAPeer() {
        Marked run = until(
                soFar -> hasRun(soFar, 1000),
                "--progress",
                "Shop.handle",
                "--",
                shop(JAVA, "-XX:CompileThresholdScaling=0.01", "queue", LONG_MILLIS));
        assertThat(run.read().runs().get(0).tallies())
                .flatExtracting(Tally::samples)
                .filteredOn(each -> each.stack().activity() == Stack.Activity.WAITING)
                .anyMatch(each -> each.stack().frames().contains("shop.Shop.serve()"))
                .noneMatch(each -> each.stack().frames().toString().contains("ObjectMonitor::enter"));
    }

    @Test
    void leavesVirtualThreadsUnharmed() throws IOException {
        Path java = newestJava();
        assumeTrue(featureOf(java.getParent().getParent()) >= 21, "no JDK here has virtual threads");
        Marked run = until(
                JvmTest::hasPausedInShop,
                "-w",
                "0.1",
                "--progress",
                "Shop.restock",
                "--",
                shop(java, "-Xss1m", "virtual", LONG_MILLIS));
        assertThat(run.counts()).isEqualTo(Map.of("Shop.restock", handled(run)));
    }

    @Test
    void takesAWaitOnASocketOfItsOwnForOneOnAPeer() throws IOException {
        Marked run = until(soFar -> hasRun(soFar, 400), "--progress", "Shop.handle", "--", shop("socket"));
        assertWaitsForPeer(run, line("// asks"));
    }

    @Test
    void tellsARebuiltProgramFromTheOldOne() throws IOException {
        String first = build(profile("--", shop("compute", 0)));
        assertThat(build(profile("--", shop("compute", 0)))).isEqualTo(first);
        Files.setLastModifiedTime(folder.resolve("target/classes/shop/Shop.class"), FileTime.fromMillis(1000));
        assertThat(build(profile("--", shop("compute", 0)))).isNotEqualTo(first);
    }

    @Test
    void countsThroughTheLibrary() {
        Path jar = Product.STAGE.resolve("share/java/rocprof-sys-causal-progress.jar");
        Marked run = profile("--", JAVA, "-cp", jar, Product.PROGRAMS.resolve("jvm/Marks.java"));
        assertThat(run.counts()).isEqualTo(Map.of("item", 30L, "batch", 10L));
    }

    private static String build(Marked run) {
        return run.read().runs().get(0).info().build();
    }

    /** The line waits for as long as another thread computes. On its first pass it also reads classes from a disk. */
    private static void assertWaitsForPeer(Marked run, String line) throws IOException {
        long computed = nanosByLocation(run, Stack.Activity.RUNNING).get(line("// three quarters"));
        assertThat(nanosByLocation(run, Stack.Activity.WAITING).getOrDefault(line, 0L))
                .isLessThan(computed / 4);
    }

    private static boolean hasPausedInShop(Marked run) {
        return run.experiments().stream()
                .anyMatch(each -> each.location().name().startsWith("shop/") && each.pauseNanos() > 0);
    }

    private static boolean hasHandledMany(Marked run) {
        return run.counts().values().stream().anyMatch(visits -> visits > 50);
    }

    private static boolean hasRun(Marked run, long millis) {
        return nanosByLocation(run, Stack.Activity.RUNNING).values().stream()
                .anyMatch(nanos -> nanos > millis * 1_000_000);
    }

    private static Marked profile(Object... words) {
        return Marked.by(new Command(folder, Product.LAUNCHER, List.of(words)), folder);
    }

    private static Marked until(Predicate<Marked> condition, Object... words) {
        return Marked.until(condition, folder, words);
    }

    private static Path classes() {
        return folder.resolve("target/classes");
    }

    private static List<Object> shop(String mode) {
        return shop(mode, LONG_MILLIS);
    }

    private static List<Object> shop(String mode, int millis) {
        return shop(JAVA, "-ea", mode, millis);
    }

    private static List<Object> shop(Path java, String option, String mode, int millis) {
        String heap = mode.equals("describe") ? "-showversion" : "-Xmx160m";
        return List.of(java, option, heap, "-cp", classes(), "shop.Shop", mode, millis);
    }

    private static long handled(Marked run) {
        return Long.parseLong(run.result().out().strip());
    }

    private static Stream<Tally.Samples> samples(Marked run) {
        return run.read().runs().stream()
                .flatMap(each -> each.tallies().stream())
                .flatMap(tally -> tally.samples().stream());
    }

    private static Map<String, Long> nanosByLocation(Marked run, Stack.Activity activity) {
        return samples(run)
                .filter(each ->
                        each.stack().activity() == activity && each.stack().location() != null)
                .collect(Collectors.groupingBy(
                        each -> each.stack().location().name(), Collectors.summingLong(Tally.Samples::nanos)));
    }

    private static String line(String mark) throws IOException {
        List<String> lines = Files.readAllLines(SHOP);
        return "shop/Shop.java:"
                + (lines.stream().takeWhile(line -> !line.endsWith(mark)).count() + 1);
    }

    private static Path newestJava() throws IOException {
        Path installed = Path.of("/usr/lib/jvm");
        if (!Files.isDirectory(installed)) return JAVA;
        try (Stream<Path> homes = Files.list(installed)) {
            return Stream.concat(homes, Stream.of(JAVA.getParent().getParent()))
                    .max(Comparator.comparingInt(JvmTest::featureOf))
                    .orElseThrow()
                    .resolve("bin/java");
        }
    }

    private static int featureOf(Path home) {
        try {
            return Integer.parseInt(
                    Files.readString(home.resolve("release")).replaceFirst("(?s).*JAVA_VERSION=\"(\\d+).*", "$1"));
        } catch (IOException | NumberFormatException e) {
            return 0;
        }
    }
}
