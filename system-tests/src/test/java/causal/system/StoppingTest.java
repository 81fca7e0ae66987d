package causal.system;

import static org.assertj.core.api.Assertions.assertThat;

import causal.core.Tally;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Profiling that ends or rests while the program runs on. */
@Tag("slow")
class StoppingTest {
    private static final String SUMMARY = "for the whole report";

    @TempDir
    Path folder;

    @Test
    void theDurationShowsTheFindingsOnceAndEndsTheJournalWhileTheProgramRunsOn() throws IOException {
        Path journal = folder.resolve("causal/experiments.jsonl");
        try (var run = new Profiled(folder, "-d", "1", "--", Cases.PROGRAM, "plain")) {
            run.await(() -> run.errorsSoFar().contains(SUMMARY));
            assertThat(folder.resolve("causal/experiments.coz")).isNotEmptyFile();
            long bytes = Files.size(journal);
            // A live run writes samples every second.
            LockSupport.parkNanos(1_300_000_000);
            assertThat(run.launcher().isAlive()).isTrue();

            assertThat(run.succeed().err()).contains("runs on at full speed").containsOnlyOnce(SUMMARY);
            assertThat(journal).hasSize(bytes);
        }
    }

    @Test
    void aProgramWithoutProgressIsSampledToItsEndAllTheSame() {
        String script = "while [ ! -e stop ]; do :; done";
        try (var run = new Profiled(folder, "-d", "0.2", "--", "bash", "-c", script)) {
            run.await(() -> run.errorsSoFar().contains(SUMMARY));
            long before = Profiled.samples(folder);
            run.await(() -> Profiled.samples(folder) > before);
            assertThat(run.succeed().err()).contains("sampling goes on");
        }
    }

    @Test
    void aTightLimitOnTheCostLeavesGapsWithoutSamplesAndThenGoesOn() {
        try (var run = new Profiled(folder, "--max-slowdown", "3", "-s", "0,10", "--", Cases.PROGRAM, "plain")) {
            run.await(() -> rests() >= 2).await(2, Profiled.SPED_UP).succeed();
        }
        assertThat(tallies())
                .filteredOn(tally ->
                        tally.wallNanos() > 500_000_000 && !tally.visits().isEmpty())
                .noneMatch(tally -> tally.samples().isEmpty());
    }

    private long rests() {
        List<Tally> all = tallies();
        long rests = 0;
        for (int i = 1; i < all.size(); i++) {
            long endNanos = all.get(i - 1).startNanos() + all.get(i - 1).wallNanos();
            if (all.get(i).startNanos() - endNanos > 100_000_000) rests++;
        }
        return rests;
    }

    private List<Tally> tallies() {
        return Profiled.profile(folder).runs().stream()
                .flatMap(run -> run.tallies().stream())
                .toList();
    }
}
