package causal.experiments.recording;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class RationTest {
    private static final long MEBIBYTE = 1 << 20;

    private final Ration ration = new Ration();
    private Duration age = Duration.ZERO;
    private long written;

    /** Returns the bytes that were written meanwhile. */
    private long runFor(Duration time, long bytesPerSecond) {
        long before = written;
        for (Duration end = age.plus(time); age.compareTo(end) < 0; age = age.plusSeconds(10)) {
            if (ration.allowsMore(age.toNanos(), written)) written += 10 * bytesPerSecond;
        }
        return written - before;
    }

    @Test
    void halfAnHourOfAUsualRunIsRecordedWhole() {
        assertThat(runFor(Duration.ofMinutes(30), 20_000)).isEqualTo(30 * 60 * 20_000);
    }

    @Test
    void aWeekStaysUnderAHundredMebibytesAndItsLastDayStillCounts() {
        runFor(Duration.ofDays(6), 20_000);
        assertThat(runFor(Duration.ofDays(1), 20_000)).isGreaterThan(MEBIBYTE / 2);
        assertThat(written).isLessThan(100 * MEBIBYTE);
    }

    @Test
    void noAgeEarnsMoreThanTheBound() {
        assertThat(ration.allowsMore(Duration.ofDays(36_500).toNanos(), 128 * MEBIBYTE + 1))
                .isFalse();
    }

    @Test
    void aSpellIsLongEnoughToBeOfUse() {
        runFor(Duration.ofDays(1), 20_000);
        while (runFor(Duration.ofSeconds(10), 1000) > 0) {}
        while (runFor(Duration.ofSeconds(10), 1000) == 0) {}
        assertThat(runFor(Duration.ofMinutes(15), 1000)).isEqualTo(15 * 60 * 1000);
    }
}
