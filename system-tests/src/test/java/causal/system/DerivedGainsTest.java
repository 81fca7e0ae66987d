package causal.system;

import static causal.system.ParallelWork.line;
import static org.assertj.core.api.Assertions.assertThat;

import causal.analysis.verdicts.Analysis;
import causal.analysis.verdicts.Finding;
import causal.analysis.verdicts.Gains;
import causal.analysis.verdicts.Lead;
import causal.analysis.verdicts.PageFaults;
import causal.analysis.verdicts.WhatIf;
import causal.core.Location;
import causal.core.Profile;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Views, what-ifs and programs without a progress point, with default options and wide tolerances. */
@Tag("statistical")
@Tag("slow")
class DerivedGainsTest {
    private static final Path SOURCE = Product.PROGRAMS.resolve("derived.c");

    private ParallelWork work;

    @BeforeEach
    void prepare(@TempDir Path folder) {
        work = new ParallelWork(folder);
    }

    private Gains profile(String mode, int seconds) {
        // On some processors, a loop that crosses a cache line can drop to half its speed.
        Path app = work.build(
                "gcc", "app", "-O1", "-falign-loops=64", "-pthread", "-I" + Product.STAGE.resolve("include"), SOURCE);
        work.command(Product.LAUNCHER, "--", app, mode, seconds).succeed();
        Profile profile = work.profile();
        return new Gains(profile, Analysis.metrics(profile).get(0));
    }

    private String report(Object... options) {
        return work.command(Product.REPORT, "out", List.of(options))
                .succeed()
                .out()
                .replaceAll("\\s+", " ");
    }

    private static Finding row(Gains gains, Location location) {
        return gains.ranking(location.kind()).findings().stream()
                .filter(finding -> finding.location().equals(location))
                .findFirst()
                .orElseThrow();
    }

    private static String brief(String mark) {
        return line(SOURCE, mark).name().replaceFirst(".*/", "");
    }

    @Test
    void aBatchJobGetsItsGainsFromOneRunWithNoExperiment() {
        Finding half = row(profile("batch", 0), line(SOURCE, "// half of the job"));

        assertThat(half.rank()).isEqualTo(1);
        assertThat(half.gain().value()).isBetween(15.0, 30.0);
        assertThat(report()).contains("Run time", "[derived]");
    }

    @Test
    void pageFaultsAreNamed() {
        Gains gains = profile("faults", 2);

        assertThat(row(gains, line(SOURCE, "// faults")).makeup().pageFaults()).isGreaterThan(0.5);
        // Reusing the pages would spare the unmapping too, which leaves nearly nothing.
        PageFaults faults = PageFaults.of(gains).orElseThrow();
        assertThat(faults.gain().orElseThrow().value()).isGreaterThan(100 * faults.share() + 3);
        assertThat(report()).contains("Page faults take", "in system calls");
    }

    @Test
    void aThinlySpreadGainOpensWithTheBranchesOfMain() {
        assertThat(Lead.all(profile("thin", 3)))
                .extracting(lead -> lead.finding().location().name())
                .containsExactly("two_thirds", "one_third");
        assertThat(report()).contains("Optimise two_thirds and what it calls");
    }

    @Test
    void aLockIsARowAndChangesCanBeJoined() {
        Gains gains = profile("lock", 8);
        Location first = line(SOURCE, "// first inside");
        Location lock = Location.of(
                Location.Kind.LOCK, line(SOURCE, "// takes the lock").name());

        assertThat(row(gains, lock).gain().value()).isGreaterThan(25);
        assertThat(row(gains, line(SOURCE, "// outside the lock")).gain().value())
                .isLessThan(8);
        assertThat(WhatIf.of(gains, Map.of(first, 25, line(SOURCE, "// second inside"), 25))
                        .gain()
                        .value())
                .isBetween(15.0, 32.0);
        assertThat(report("--what-if", brief("// first inside") + "=10"))
                .contains("The next limit would be the lock taken at " + brief("// takes the lock"));
        Map.of(
                        "line",
                        brief("// first inside"),
                        "function",
                        "take_turns",
                        "subtree",
                        "take_turns",
                        "file",
                        "derived.c",
                        "module",
                        "app",
                        "thread",
                        "app",
                        "lock",
                        brief("// takes the lock"))
                .forEach((view, name) -> assertThat(report("--by", view)).containsPattern("Optimise [^%]*" + name));
        for (String format : List.of("csv", "json", "svg", "markdown", "html")) {
            assertThat(report("--by", "lock", "--format", format, "-o", "-")).contains(brief("// takes the lock"));
        }
        assertThat(work.command(Product.REPORT, "out", "--what-if", "nowhere.c:1=10")
                        .run()
                        .err())
                .contains("no sampled location is named 'nowhere.c:1'");
    }

    @Test
    void twoSubtreesThatShareAllTheirCodeAreToldApart() {
        Gains gains = profile("helper", 10);

        double slow =
                row(gains, Location.of(Location.Kind.SUBTREE, "slow")).gain().value();
        // They are worth 40 and 0, and their shares alone would give 31 and 19.
        assertThat(slow).isGreaterThan(25);
        assertThat(row(gains, Location.of(Location.Kind.SUBTREE, "fast")).gain().value())
                .isLessThan(slow / 2);
    }

    @Test
    void threadsInStepNeedNoProgressPoint() {
        Gains gains = profile("in-step", 10);

        assertThat(row(gains, line(SOURCE, "// sets the pace")).gain().value()).isBetween(15.0, 32.0);
        assertThat(row(gains, line(SOURCE, "// has slack")).gain().value()).isLessThan(8);
        assertThat(work.folder().resolve("out/causal/experiments.coz"))
                .content()
                .doesNotContain("experiment\t");
    }

    @Test
    void aThreadThatNobodyWaitsForIsPromisedNoGain() {
        assertThat(row(profile("free", 10), line(SOURCE, "// nobody waits for it"))
                        .gain()
                        .low())
                .isLessThanOrEqualTo(0);
        assertThat(report()).contains("do not wait for each other");
    }
}
