package causal.system;

import static org.assertj.core.api.Assertions.assertThat;

import causal.core.Experiment;
import causal.core.Latency;
import causal.core.Stack;
import causal.core.Throughput;
import java.nio.file.Path;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What is sampled, credited and paused. How true the predictions are is for the benchmarks to say. */
@Tag("statistical")
class DelayModelTest {
    @TempDir
    Path folder;

    private long sum(int speedup, ToLongFunction<Experiment> figure) {
        return Profiled.experiments(folder)
                .filter(each -> each.changePercent() == speedup)
                .mapToLong(figure)
                .sum();
    }

    private List<String> sampledAs(Stack.Activity activity) {
        return Profiled.stacks(folder)
                .filter(stack -> stack.activity() == activity)
                .map(stack -> stack.location().name())
                .toList();
    }

    @Test
    void linesThatWaitForATimerOrADeviceAreSampledAndThoseThatWaitForAPeerAreNot() {
        try (var run = new Profiled(folder, "-s", "0", "--", Cases.PROGRAM, "waits_in_every_way")) {
            run.await(5, any -> true).succeed();
        }
        assertThat(sampledAs(Stack.Activity.WAITING))
                .containsAll(
                        List.of("sleeps", "reads a device", "selects a device", "times out", "misses a deadline")
                                .stream()
                                .map(comment -> Cases.line("waits.c", comment))
                                .toList())
                .doesNotContain(Cases.line("waits.c", "waits for a peer"));
    }

    @Test
    void theRarerFormsOfATimeoutAreSampledToo() {
        List<String> lines = Stream.of("epoll_pwait2", "semtimedop", "a raw sleep", "a wide select", "a join")
                .map(form -> Cases.line("waits.c", "in " + form))
                .toList();
        try (var run = new Profiled(folder, "-s", "0", "--", Cases.PROGRAM, "times_out_in_rarer_ways")) {
            run.await(5, any -> true).succeed();
        }
        assertThat(sampledAs(Stack.Activity.WAITING)).containsAll(lines);
    }

    @Test
    void aSleepEarnsTheTimeThatItAskedFor() {
        try (var run = new Profiled(
                folder,
                "-S",
                Cases.scope("waits.c", "sleeps"),
                "-s",
                "50",
                "--",
                Cases.PROGRAM,
                "waits_in_every_way")) {
            run.await(8, Profiled.SPED_UP).succeed();
        }
        long visits = sum(
                50,
                each -> each.throughputs().isEmpty()
                        ? 0
                        : each.throughputs().get(0).visits());
        assertThat((double) sum(50, Experiment::pauseNanos) / visits).isBetween(0.8e6, 1.2e6);
    }

    @Test
    void timeInTheKernelAndInALibraryCountsForTheCallingLine() {
        try (var run = new Profiled(folder, "-s", "0", "--", Cases.PROGRAM, "works_in_the_kernel_and_in_libc")) {
            run.await(8, any -> true).succeed();
        }
        assertThat(sampledAs(Stack.Activity.RUNNING))
                .contains(Cases.line("waits.c", "in the kernel"), Cases.line("waits.c", "in libc"))
                .allMatch(name -> name.contains("/harm/"));
    }

    @Test
    void onlyASpeedupPausesOtherThreadsAndTheirClocksDoNotShowIt() {
        String line = Cases.scope("waits.c", "holds up the other thread");
        Command.Result result;
        try (var run = new Profiled(
                folder, "-S", line, "-s", "0,80,80,80", "--", Cases.PROGRAM, "reads_its_processor_clock")) {
            result = run.await(8, Profiled.SPED_UP).succeed();
        }
        assertThat(sum(0, each -> each.pauseNanos())).isZero();
        assertThat((double) sum(80, Experiment::pauseNanos) / sum(80, Experiment::selectedNanos))
                .isBetween(0.7, 0.9);
        long paused = sum(80, each -> each.health().pausedNanos());
        assertThat(paused).isPositive();
        String[] cpuAndWall = result.out().split("\\s", -1);
        assertThat(Long.parseLong(cpuAndWall[0])).isLessThan(Long.parseLong(cpuAndWall[1]) - paused / 2);
    }

    @Test
    void latenciesArePairedAndCozsCountersAreWatched() {
        try (var run = new Profiled(folder, "-s", "0", "--", Cases.PROGRAM, "times_requests")) {
            run.await(8, each -> each.latencies().size() == 2).succeed();
        }
        List<Latency> all = Profiled.experiments(folder)
                .flatMap(each -> each.latencies().stream())
                .toList();
        List<Latency.Bucket> buckets =
                all.stream().flatMap(each -> each.histogram().stream()).toList();
        assertThat(buckets).isNotEmpty().allMatch(bucket -> bucket.nanos() > 2_900_000);
        double mean = buckets.stream()
                        .mapToDouble(bucket -> (double) bucket.nanos() * bucket.count())
                        .sum()
                / buckets.stream().mapToLong(Latency.Bucket::count).sum();
        for (String point : List.of("paired", "counted")) {
            List<Latency> own =
                    all.stream().filter(each -> each.point().equals(point)).toList();
            double byLittlesLaw =
                    own.stream().mapToDouble(Latency::inFlightNanos).sum()
                            / own.stream().mapToLong(Latency::arrivals).sum();
            assertThat(byLittlesLaw / mean).as(point).isBetween(0.7, 1.3);
        }
    }

    @Test
    void anEndToEndRunIsOneExperimentWithOneVisit() {
        String script = Cases.PLAIN_FOR_A_WHILE;
        new Command(
                        folder,
                        Product.LAUNCHER,
                        "-e",
                        "-m",
                        "function",
                        "-F",
                        "keep_stepping",
                        "-s",
                        "0",
                        "40",
                        "-l",
                        "cases",
                        "--",
                        "sh",
                        "-c",
                        script,
                        Cases.PROGRAM)
                .env("ROCPROFSYS_OUTPUT_PATH", folder)
                .succeed();
        List<Experiment> runs = Profiled.experiments(folder).toList();
        assertThat(runs).extracting(Experiment::changePercent).containsExactly(0, 40);
        assertThat(runs).allSatisfy(run -> {
            assertThat(run.location().name()).isEqualTo("keep_stepping");
            assertThat(run.wallNanos()).isGreaterThan(600_000_000);
            assertThat(run.throughputs()).containsExactly(new Throughput("cases", 1));
        });
        assertThat(runs.get(1).pauseNanos()).isPositive();
    }

    @Test
    void theProgramsShuttingDownIsNoExperiment() {
        try (var run = new Profiled(folder, "--", Cases.PROGRAM, "lingers")) {
            run.await(3, Profiled.SPED_UP).succeed();
        }
        List<Experiment> all = Profiled.experiments(folder).toList();
        assertThat(all.get(all.size() - 1).throughputs()).isNotEmpty();
    }

    @Test
    void experimentsWaitAndEndAsAsked() {
        try (var run = new Profiled(folder, "-w", "0.5", "-d", "0.6", "--", Cases.PROGRAM, "plain")) {
            run.await(() -> run.errorsSoFar().contains("the time that -d gave is up"))
                    .succeed();
        }
        List<Long> starts =
                Profiled.experiments(folder).map(Experiment::startNanos).toList();
        assertThat(starts).isNotEmpty().allMatch(start -> start > 500_000_000 && start < starts.get(0) + 700_000_000);
    }
}
