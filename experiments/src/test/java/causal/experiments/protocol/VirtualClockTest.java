package causal.experiments.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import causal.core.Instrument;
import causal.shim.Layout;
import java.util.BitSet;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class VirtualClockTest {
    @AutoClose
    private final SharedMemory shared = SharedMemory.create(1);

    private final VirtualClock clock = new VirtualClock(shared);

    private void promise(long fromNanos, long startNanos, long lengthNanos) {
        int at = Layout.SHARED_SLOTS_AT;
        shared.putLong(at + Layout.RATE_SLOT_PLAN_AT, shared.getLong(Layout.SHARED_PLAN_AT));
        shared.putLong(at + Layout.RATE_SLOT_FROM_NS_AT, fromNanos);
        shared.putLong(at + Layout.RATE_SLOT_START_NS_AT, startNanos);
        shared.putLong(at + Layout.RATE_SLOT_LENGTH_NS_AT, lengthNanos);
        shared.putLong(at + Layout.RATE_SLOT_RATE_AT, 1 << (Layout.FRACTION_BITS - 1));
    }

    @Test
    void readsAPromiseAsTheShimDoesAndKeepsItAcrossPlans() {
        clock.start(new Target(7, 0, 0, 0, new BitSet()), Instrument.changing(50));
        promise(100, 1000, 400);
        assertThat(clock.pauseNanos(1200)).isEqualTo(200);
        clock.start(new Target(7, 0, 0, 0, new BitSet()), Instrument.changing(50));
        assertThat(clock.pauseNanos(0))
                .isEqualTo(300)
                .isEqualTo(
                        shared.getLong(Layout.SHARED_PLANS_AT + 2 * Layout.PLAN_BYTES + Layout.PLAN_START_CLOCK_NS_AT));
    }

    @Test
    void freesASlotThatAKilledProcessLeftLocked() {
        int at = Layout.SHARED_SLOTS_AT + Layout.RATE_SLOT_SEQUENCE_AT;
        shared.putLong(at, 5);
        clock.stop();
        assertThat(shared.getLong(at)).isEqualTo(5);
        clock.stop();
        assertThat(shared.getLong(at)).isEqualTo(6);
    }

    @Test
    void noticesThatItsHeartbeatLapsed() {
        long now = System.nanoTime();
        clock.beat(now);
        assertThat(clock.beat(now + 500_000_000)).isTrue();
        assertThat(clock.beat(now + 1_500_000_000)).isFalse();
    }
}
