package causal.experiments.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import causal.shim.Layout;
import org.junit.jupiter.api.Test;

class JobTableTest {
    @Test
    void aLetterEndsBeforeWhatAnEarlierOneLeftInItsSlot() {
        try (SharedMemory shared = SharedMemory.create(1)) {
            int slot = Layout.SHARED_JOB_AT + Layout.JOB_INBOX_AT;
            shared.putLong(slot + Layout.MESSAGE_BYTES_AT, -1);
            shared.putLong(slot + Layout.MESSAGE_LENGTH_AT, 3);
            shared.putLong(Layout.SHARED_JOB_AT + Layout.JOB_INBOX_POSTED_AT, 1);
            var table = new JobTable(shared);

            assertThat(table.collect().orElseThrow()).hasSize(3).containsOnly(-1);
            assertThat(table.collect()).isEmpty();
        }
    }
}
