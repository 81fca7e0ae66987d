package causal.experiments.recording;

import static org.assertj.core.api.Assertions.assertThat;

import causal.core.Tally;
import causal.core.Throughput;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class TallyBatchesTest {
    private static final long TENTH = 100_000_000;

    /** Each letter is a tenth of a second with a visit to that point, and each dot one without. */
    private static List<Long> tenthsInEachBatch(String run) {
        List<Tally> written = new ArrayList<>();
        var batches = new TallyBatches(written::add);
        for (int i = 0; i < run.length(); i++) {
            String point = run.substring(i, i + 1);
            List<Throughput> visits = point.equals(".") ? List.of() : List.of(new Throughput(point, 1));
            batches.add(new Tally(i * TENTH, TENTH, 0, visits, List.of()));
        }
        batches.flush();
        return written.stream().map(tally -> tally.wallNanos() / TENTH).toList();
    }

    @Test
    void startUpAndShutDownStayApartFromTheVisits() {
        assertThat(tenthsInEachBatch("....a.aa...")).containsExactly(4L, 1L, 3L, 3L);
    }

    @Test
    void aSteadyRunHasOneBatchASecond() {
        assertThat(tenthsInEachBatch("a".repeat(25))).containsExactly(1L, 10L, 10L, 4L);
    }

    @Test
    void aLaterPointBeginsANewBatch() {
        assertThat(tenthsInEachBatch("aaabab")).containsExactly(1L, 2L, 1L, 2L);
    }
}
