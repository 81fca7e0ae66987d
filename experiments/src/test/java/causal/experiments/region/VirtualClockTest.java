package causal.experiments.region;

import static org.assertj.core.api.Assertions.assertThat;

import causal.shim.Layout;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class VirtualClockTest {
    @AutoClose
    private final Region region = Region.create(1);

    private final VirtualClock clock = new VirtualClock(region);

    private void promise(long fromNanos, long startNanos, long lengthNanos) {
        int at = Layout.REGION_SLOTS_AT;
        region.putLong(at + Layout.RATE_SLOT_PLAN_AT, region.getLong(Layout.REGION_PLAN_AT));
        region.putLong(at + Layout.RATE_SLOT_FROM_NS_AT, fromNanos);
        region.putLong(at + Layout.RATE_SLOT_START_NS_AT, startNanos);
        region.putLong(at + Layout.RATE_SLOT_LENGTH_NS_AT, lengthNanos);
        region.putLong(at + Layout.RATE_SLOT_RATE_AT, 1 << (Layout.FRACTION_BITS - 1));
    }

    @Test
    void readsAPromiseAsTheShimDoesAndKeepsItAcrossPlans() {
        clock.start(7, 0, 50);
        promise(100, 1000, 400);
        assertThat(clock.pauseNanos(1200)).isEqualTo(200);
        clock.start(7, 0, 50);
        assertThat(clock.pauseNanos(0)).isEqualTo(300).isEqualTo(region.getLong(Layout.REGION_PLAN_START_NS_AT));
    }

    @Test
    void freesASlotThatAKilledProcessLeftLocked() {
        int at = Layout.REGION_SLOTS_AT + Layout.RATE_SLOT_SEQUENCE_AT;
        region.putLong(at, 5);
        clock.stop();
        assertThat(region.getLong(at)).isEqualTo(5);
        clock.stop();
        assertThat(region.getLong(at)).isEqualTo(6);
    }

    @Test
    void noticesThatItsHeartbeatLapsed() {
        long now = System.nanoTime();
        clock.beat(now);
        assertThat(clock.beat(now + 500_000_000)).isTrue();
        assertThat(clock.beat(now + 1_500_000_000)).isFalse();
    }
}
