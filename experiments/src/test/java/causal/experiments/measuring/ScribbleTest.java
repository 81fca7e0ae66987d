package causal.experiments.measuring;

import static org.assertj.core.api.Assertions.assertThat;

import causal.core.Experiment;
import causal.core.Instrument;
import causal.core.Location;
import causal.core.Tally;
import causal.experiments.cli.Invocation;
import causal.experiments.cli.RunSettings;
import causal.experiments.code.elf.Scope;
import causal.experiments.protocol.SharedMemory;
import causal.experiments.recording.Recorder;
import causal.experiments.scheduling.Trial;
import causal.shim.Layout;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** A faulty program can write anything into the shared memory. */
class ScribbleTest {
    private static final Trial TRIAL = new Trial(
            Location.function("f"), Instrument.changing(50), Experiment.Stage.SCREEN, 1, 0, 0, "", 0, Set.of());

    @Property(tries = 40, seed = "7")
    void theDriverReadsItWithoutFailing(@ForAll long seed) {
        var random = new SplittableRandom(seed);
        RunSettings settings =
                Invocation.parse(List.of("", "--", "app"), Map.of(), 1).runs().get(0);
        var recorder = new Recorder(settings.output().journal(), null);
        Apparatus apparatus = Apparatus.open(settings, new Scope(settings.scope(), settings.mode()), false, recorder);
        try (var observer = new Observer(apparatus, recorder, 1)) {
            for (int round = 0; round < 5; round++) {
                observer.start(TRIAL);
                Subject.Window meter = observer.open();
                scribble(apparatus.shared(), random);
                meter.close();
                observer.stop();
                Tally tally = observer.tally();
                apparatus.processes().living();
                assertThat(tally.pauseNanos()).isBetween(0L, tally.wallNanos());
                assertThat(tally.samples()).allMatch(samples -> samples.count() > 0 && samples.nanos() > 0);
                meter.result(TRIAL)
                        .ifPresent(experiment ->
                                assertThat(experiment.durationNanos()).isNotNegative());
            }
        }
    }

    private static void scribble(SharedMemory shared, SplittableRandom random) {
        long read = shared.getLong(Layout.SHARED_SAMPLES_READ_AT);
        fill(shared, random, 0, Layout.SHARED_PROCESSES_AT + 64);
        fill(shared, random, Layout.SHARED_VISITS_AT, 256);
        fill(shared, random, Layout.SHARED_POINTS_AT, 4 * Layout.POINT_BYTES);
        fill(shared, random, Layout.SHARED_MODULES_AT, 4 * Layout.MODULE_SLOT_BYTES);
        // Tickets that fit, or no sample would be looked at.
        for (long ticket = read; ticket != read + 50; ticket++) {
            int at = Layout.SHARED_SAMPLES_AT + Math.floorMod(ticket, Layout.RING_SAMPLES) * Layout.SAMPLE_BYTES;
            fill(shared, random, at, Layout.SAMPLE_BYTES);
            shared.putLong(at + Layout.SAMPLE_TICKET_AT, ticket + 1);
        }
        if (random.nextInt(4) > 0) shared.putLong(Layout.SHARED_SAMPLES_CLAIMED_AT, read + 50);
    }

    private static void fill(SharedMemory shared, SplittableRandom random, int start, int bytes) {
        for (int at = start; at < start + bytes; at += Long.BYTES) {
            shared.putLong(at, random.nextLong() >> (random.nextBoolean() ? 0 : random.nextInt(64)));
        }
    }
}
