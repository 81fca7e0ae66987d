package causal.experiments.measuring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import causal.core.Experiment;
import causal.core.Instrument;
import causal.core.Location;
import causal.core.OneHost;
import causal.core.Profile;
import causal.core.RunInfo;
import causal.core.Tally;
import causal.core.Throughput;
import causal.core.format.RunSink;
import causal.experiments.cli.Invocation;
import causal.experiments.hosts.OtherHosts;
import causal.experiments.hosts.RemoteTime;
import causal.experiments.protocol.Mailbox;
import causal.experiments.scheduling.Scheduler;
import causal.experiments.scheduling.Trial;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The driver's loop on a clock that never sleeps. Halving either line of the program gains 25 %. */
class CoordinatorTest {
    private static final long SECOND = 1_000_000_000;

    private final SimulatedProgram program = new SimulatedProgram();
    private final Pages pages = new Pages();
    private final Peer peer = new Peer();
    private final OtherHosts others = new OtherHosts(peer, new RunSink() {}, new RemoteTime(program), List.of());
    private Course course;
    private Coordinator coordinator;

    private static final class Pages implements Logbook {
        final List<Experiment> experiments = new ArrayList<>();
        final List<Tally> tallies = new ArrayList<>();
        long fullUntilNanos;

        @Override
        public boolean isResting(long ageNanos) {
            return ageNanos < fullUntilNanos;
        }

        @Override
        public RunInfo run() {
            return new RunInfo(
                    "run",
                    0,
                    List.of("app"),
                    "build",
                    "",
                    Location.Kind.LINE,
                    "perf",
                    1_000_000,
                    2,
                    false,
                    1,
                    "",
                    Set.of());
        }

        @Override
        public Profile earlierRuns() {
            return Profile.EMPTY;
        }

        @Override
        public void announce(Trial trial) {}

        @Override
        public void add(Experiment experiment) {
            experiments.add(experiment);
        }

        @Override
        public void add(Tally tally) {
            tallies.add(tally);
        }

        @Override
        public void showProgress(int count, Optional<Scheduler.Leader> leader) {}
    }

    /** A second host, if there are two, that answers each order with its serial. */
    private static final class Peer implements Mailbox {
        int hosts = 1;
        boolean answers = true;
        private final Queue<byte[]> reports = new ArrayDeque<>();

        @Override
        public int hosts() {
            return hosts;
        }

        @Override
        public int host() {
            return 0;
        }

        @Override
        public boolean hasRanksElsewhere() {
            return hosts > 1;
        }

        @Override
        public boolean hasEnded() {
            return false;
        }

        @Override
        public boolean canPost() {
            return true;
        }

        @Override
        public void post(byte[] order) {
            if (answers)
                reports.add(ByteBuffer.allocate(12)
                        .putInt(1)
                        .put(order, 0, Long.BYTES)
                        .array());
        }

        @Override
        public Optional<byte[]> collect() {
            return Optional.ofNullable(reports.poll());
        }
    }

    private void start(String... options) {
        var words = new ArrayList<>(List.of("", "--", "app"));
        words.addAll(1, List.of(options));
        course = Course.of(Invocation.parse(words, Map.of(), 1).runs().get(0), program, others, pages);
        coordinator = new Coordinator(program, program, others, course);
        course.markStart();
    }

    private void runUntil(long nanos) {
        while (program.nanos() < nanos) coordinator.step(() -> program.nanos() >= nanos);
    }

    private void finishAt(long nanos, boolean ranToItsEnd) {
        runUntil(nanos);
        course.markEnd();
        coordinator.finish(ranToItsEnd);
        assertThat(program.inForce).isEqualTo(Instrument.NONE);
    }

    private void assertEachSpeedupGainsHalfOfItself(List<Experiment> windows) {
        assertThat(windows)
                .filteredOn(Experiment::isSpeedup)
                .hasSizeGreaterThan(10)
                .allSatisfy(window -> {
                    double stepNanos = (double) window.durationNanos()
                            / window.throughputs().get(0).visits();
                    assertThat(100 - 100 * stepNanos / SimulatedProgram.STEP_NANOS)
                            .isCloseTo(window.changePercent() / 2.0, within(3.0));
                });
    }

    @Test
    void oneHostPairsItsWindowsAndTalliesAllItsTime() {
        start();
        finishAt(10 * SECOND, true);

        assertEachSpeedupGainsHalfOfItself(pages.experiments);
        assertThat(pages.experiments)
                .extracting(Experiment::location)
                .contains(SimulatedProgram.FIRST, SimulatedProgram.SECOND);
        assertThat(pages.experiments.stream().filter(Experiment::isBaseline).map(Experiment::pair))
                .contains(
                        pages.experiments.get(0).pair(),
                        pages.experiments.get(20).pair());
        assertThat(pages.tallies.stream().mapToLong(Tally::wallNanos).sum()).isEqualTo(program.nanos());
    }

    @Test
    void theUsersWaitAndDurationBoundTheExperiments() {
        start("-w", "2", "-d", "3");
        finishAt(10 * SECOND, true);

        assertThat(pages.experiments)
                .isNotEmpty()
                .allSatisfy(window -> assertThat(window.startNanos()).isBetween(2 * SECOND, 5 * SECOND + SECOND / 5));
    }

    @Test
    void theDurationIsCompleteOnlyOnceItHasPassed() {
        start("-w", "2", "-d", "3");
        runUntil(4 * SECOND);
        assertThat(course.isComplete(program.nanos())).isFalse();
        runUntil(6 * SECOND);
        assertThat(course.isComplete(program.nanos())).isTrue();
    }

    @ParameterizedTest
    @CsvSource({"5, 1, ''", "5, 8, ''", "10, 64, ''", "5, 8, -s 100", "20, 8, '-s 0,50,100'"})
    void aProgramLosesNoMoreThanTheLimitAndStillGetsExperiments(int percent, int threads, String speedups) {
        program.threads = threads;
        start(("--max-slowdown " + percent + " " + speedups).strip().split(" "));
        finishAt(120 * SECOND, true);

        // Sampling is free here, and has 2 points of the limit.
        assertThat(program.lostPercent()).isPositive().isLessThan(percent - 2.0);
        assertThat(pages.experiments).hasSizeGreaterThan(15 * percent / 2);
        assertThat((double) pages.tallies.stream().mapToLong(Tally::wallNanos).sum() / program.sampledNanos)
                .as("the tallies leave out the rests")
                .isBetween(0.75, 1.0);
    }

    @Test
    void withoutALimitTheSameProgramLosesMuchMoreUntilAJoiningCommandAsksForOne() {
        program.threads = 8;
        start();
        runUntil(10 * SECOND);
        assertThat(program.lostPercent()).isGreaterThan(8);
        course.admit(3);
        finishAt(200 * SECOND, true);
        assertThat(program.lostPercent()).isLessThan(2);
    }

    @Test
    void restsLeaveThePairsWholeAndTheGainsRight() {
        start("--max-slowdown", "5");
        finishAt(30 * SECOND, true);

        assertEachSpeedupGainsHalfOfItself(pages.experiments);
        for (int i = 1; i < pages.experiments.size(); i++) {
            Experiment before = pages.experiments.get(i - 1);
            Experiment after = pages.experiments.get(i);
            if (before.pair() == after.pair() && after.isBaseline())
                assertThat(after.startNanos() - before.startNanos()).isLessThan(SECOND / 2);
        }
        assertThat(program.sampledNanos).isGreaterThan(29 * SECOND);
    }

    @Test
    void aTightLimitSuspendsSamplingInTheRests() {
        start("--max-slowdown", "2");
        finishAt(60 * SECOND, true);
        assertThat(program.sampledNanos).isLessThan(30 * SECOND);
    }

    @Test
    void aFullJournalSuspendsSamplingAndExperimentsUntilItHasRoom() {
        start();
        runUntil(2 * SECOND);
        pages.fullUntilNanos = 60 * SECOND;
        finishAt(62 * SECOND, true);

        assertThat(pages.experiments)
                .noneMatch(window -> window.startNanos() > 3 * SECOND && window.startNanos() < 60 * SECOND)
                .anyMatch(window -> window.startNanos() > 60 * SECOND);
        assertThat(program.sampledNanos).isLessThan(5 * SECOND);
    }

    @Test
    void aStoppedProgramLeavesNoWindow() {
        start();
        runUntil(2 * SECOND);
        program.stopped = true;
        runUntil(6 * SECOND);
        program.stopped = false;
        finishAt(8 * SECOND, true);

        assertThat(pages.experiments)
                .noneMatch(window -> window.startNanos() > 2 * SECOND && window.startNanos() < 5 * SECOND)
                .anyMatch(window -> window.startNanos() > 6 * SECOND);
    }

    @Test
    void severalHostsRecordWhatTheyMeasuredAndItIsCorrectedLater() {
        peer.hosts = 2;
        start();
        finishAt(20 * SECOND, true);

        assertThat(pages.experiments).allMatch(window -> window.instrument().dilationPercent() == 50);
        assertEachSpeedupGainsHalfOfItself(
                pages.experiments.stream().map(new OneHost()::correct).toList());
    }

    @Test
    void aHostThatDoesNotAnswerHoldsTheExperimentsBack() {
        peer.hosts = 2;
        peer.answers = false;
        start();
        finishAt(10 * SECOND, true);

        assertThat(pages.experiments).isEmpty();
        assertThat(others.obstacle().orElseThrow()).contains("could not agree");
    }

    @Test
    void anEndToEndRunIsOneWindowWithOneVisit() {
        start("-e", "-s", "50");
        finishAt(10 * SECOND, true);

        assertThat(pages.experiments).singleElement().satisfies(run -> {
            assertThat(run.throughputs()).containsExactly(new Throughput("app", 1));
            assertThat(run.wallNanos()).isEqualTo(program.nanos());
            assertThat((double) run.pauseNanos() / run.wallNanos()).isCloseTo(0.25, within(0.01));
        });
    }

    @Test
    void anEndToEndRunThatIsCutShortIsNoExperiment() {
        start("-e", "-s", "50");
        finishAt(SECOND, false);

        assertThat(pages.experiments).isEmpty();
        assertThat(pages.tallies).isNotEmpty();
    }
}
