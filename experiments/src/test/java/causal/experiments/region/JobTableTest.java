package causal.experiments.region;

import static org.assertj.core.api.Assertions.assertThat;

import causal.shim.Layout;
import org.junit.jupiter.api.Test;

class JobTableTest {
    @Test
    void aLetterEndsBeforeWhatAnEarlierOneLeftInItsSlot() {
        try (Region region = Region.create(1)) {
            int slot = Layout.REGION_JOB_AT + Layout.JOB_INBOX_AT;
            region.putLong(slot + Layout.LETTER_BYTES_AT, -1);
            region.putLong(slot + Layout.LETTER_LENGTH_AT, 3);
            region.putLong(Layout.REGION_JOB_AT + Layout.JOB_INBOX_POSTED_AT, 1);
            var table = new JobTable(region);

            assertThat(table.collect().orElseThrow()).hasSize(3).containsOnly(-1);
            assertThat(table.collect()).isEmpty();
        }
    }
}
