package causal.experiments.hosts;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.within;

import causal.core.Experiment;
import causal.core.Health;
import causal.core.Instrument;
import causal.core.Location;
import causal.core.Stack;
import causal.core.Tally;
import causal.core.Throughput;
import causal.core.format.RecordStream;
import causal.core.format.RunSink;
import causal.experiments.scheduling.Trial;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class HostsTest {
    private static final Location LINE = Location.line("/src/größe.c", 7);
    private static final HostMessages.Order ORDER = new HostMessages.Order(
            3,
            Trial.untimed(LINE.calledFrom("main.c:2"), Instrument.changing(-20).dilated(50)),
            9);

    private static Experiment window(long wallNanos, long visits) {
        List<Throughput> counted = List.of(new Throughput("step", visits));
        return new Experiment(
                LINE,
                Instrument.changing(0),
                Experiment.Stage.RANDOM,
                0,
                0,
                wallNanos,
                0,
                0,
                0,
                counted,
                List.of(),
                Health.UNKNOWN,
                Experiment.Remote.NONE);
    }

    @Test
    void anOrderReadsBackWhole() {
        for (var order : List.of(ORDER, new HostMessages.Order(4, null, 0))) {
            assertThat(order.encode().flatMap(HostMessages.Order::decode)).contains(order);
        }
    }

    @Test
    void anOrderWithAnyByteDamagedIsReadOrDropped() {
        byte[] whole = ORDER.encode().orElseThrow();
        for (int at = 0; at < whole.length; at++) {
            byte[] damaged = whole.clone();
            damaged[at] ^= (byte) 0xa5;
            assertThatNoException().isThrownBy(() -> HostMessages.Order.decode(damaged));
        }
    }

    @Test
    void recordsArriveInPiecesOfAnySize() {
        var stack = new Stack(List.of("main", "f"), LINE, Location.function("f"), "main.c:2", Stack.Activity.DEVICE);
        var sent = new Tally(
                0, 9, 0, List.of(), List.of(new Tally.Samples(stack, 5, 6)), List.of(new Tally.RankWork(70_000, 5, 6)));
        var received = new ArrayList<Tally>();
        var stream = new RecordStream(new RunSink() {
            @Override
            public void tally(Tally tally) {
                received.add(tally);
            }
        });
        for (byte each : HostMessages.spell(HostMessages.encoder(), lines -> lines.tally(sent)))
            stream.accept(ByteBuffer.wrap(new byte[] {each}));
        assertThat(received).containsExactly(sent);
    }

    @Test
    void moreHostsThanTheInboxHoldsAgreeAndAllTheirRanksAreHeardOf() {
        var job = new SimulatedJob(100);
        job.run(2);

        assertThat(job.failed).isZero();
        assertThat(job.agreed).isGreaterThan(10);
        assertThat(job.received.drain().ranks()).hasSize(99 * SimulatedHost.RANKS);
    }

    @Test
    void theTimeOfMessagesIsFoundDespiteOneStall() {
        // A step is 80 of work and 20 of messages. At half speed it takes 180, which is 90 of virtual time.
        // Of the 10 that are missing, 3 are put down to the drivers.
        var messages = new MessageTime("step");
        messages.add(window(1000, 10), window(1800, 10), 50);
        messages.add(window(1000, 10), window(9000, 10), 50);
        assertThat(messages.add(window(1000, 0), window(1800, 10), 50)).isFalse();
        assertThat(messages.isKnown()).isFalse();
        messages.add(window(500, 5), window(1800, 10), 50);
        assertThat(messages.missingShare()).isZero();
        messages.add(window(1000, 10), window(1800, 10), 50);

        assertThat(messages.missingShare()).isCloseTo(0.07, within(1e-9));
        assertThat(messages.missingNanosIn(window(1, 30))).isEqualTo(210);
    }
}
