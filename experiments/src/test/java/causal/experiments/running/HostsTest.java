package causal.experiments.running;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import causal.core.Experiment;
import causal.core.Health;
import causal.core.Location;
import causal.core.LocationInfo;
import causal.core.Stack;
import causal.core.Tally;
import causal.core.Throughput;
import causal.shim.Layout;
import java.io.ByteArrayOutputStream;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class HostsTest {
    private static final Location LINE = Location.line("/src/größe.c", 7);
    private static final List<Letters.Item> ITEMS = List.of(
            new Letters.Plan(3, LINE.calledFrom("main.c:2"), -20, 50, 9),
            new Letters.Plan(4, null, 0, 0, 0),
            new Letters.Status(2, 3),
            new Letters.Described(new LocationInfo(LINE, "/src/größe.c", 7, "f", "/bin/app", "")),
            sampled(new Stack(List.of("main", "f"), LINE, Location.function("f"), "main.c:2", Stack.Activity.DEVICE)),
            new Letters.RunBy(LINE, 63));

    private static Letters.Item sampled(Stack stack) {
        return new Letters.Sampled(new Tally.Samples(stack, 5, 6));
    }

    private static byte[] letter() {
        var letter = new ByteArrayOutputStream();
        ITEMS.forEach(item -> letter.writeBytes(Letters.encode(item)));
        return letter.toByteArray();
    }

    private static Experiment window(long wallNanos, long visits) {
        List<Throughput> counted = List.of(new Throughput("step", visits));
        return new Experiment(
                LINE, 0, Experiment.Stage.RANDOM, 0, 0, wallNanos, 0, 0, 0, counted, List.of(), Health.UNKNOWN);
    }

    @Test
    void aLetterReadsBackWhole() {
        assertThat(Letters.decode(letter())).isEqualTo(ITEMS);
    }

    @Test
    void aLetterWithAnyByteDamagedIsReadOrDropped() {
        for (int at = 0; at < letter().length; at++) {
            byte[] damaged = letter();
            damaged[at] ^= (byte) 0xa5;
            assertThat(Letters.decode(damaged)).hasSizeLessThanOrEqualTo(ITEMS.size());
        }
    }

    @Test
    void theLargestItemLeavesRoomForAStatus() {
        String wide = "€".repeat(1500);
        Location function = Location.function(wide);
        var stack = new Stack(Collections.nCopies(99, wide), function, function, wide + wide, Stack.Activity.RUNNING);

        assertThat(Letters.encode(sampled(stack)).length).isLessThan(Layout.LETTER_ROOM - 100);
    }

    @Test
    void theTimeOfMessagesIsFoundDespiteOneStall() {
        // A step is 80 of work and 20 of messages. At half speed it takes 180, which is 90 of virtual time.
        var messages = new MessageTime("step");
        messages.add(window(1000, 10), window(1800, 10), 50);
        messages.add(window(1000, 10), window(9000, 10), 50);
        assertThat(messages.add(window(1000, 0), window(1800, 10), 50)).isFalse();
        assertThat(messages.isKnown()).isFalse();
        messages.add(window(500, 5), window(1800, 10), 50);
        assertThat(messages.missingShare()).isZero();
        messages.add(window(1000, 10), window(1800, 10), 50);

        assertThat(messages.missingShare()).isCloseTo(0.1, within(1e-9));
        assertThat(messages.missingNanosIn(window(1, 30))).isEqualTo(300);
    }
}
