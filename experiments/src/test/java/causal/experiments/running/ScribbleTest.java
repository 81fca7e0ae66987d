package causal.experiments.running;

import static org.assertj.core.api.Assertions.assertThat;

import causal.core.Experiment;
import causal.core.Location;
import causal.core.Tally;
import causal.experiments.debuginfo.Scope;
import causal.experiments.region.Region;
import causal.experiments.scheduling.Trial;
import causal.experiments.settings.Invocation;
import causal.experiments.settings.RunSettings;
import causal.shim.Layout;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** A faulty program can write anything into the shared memory. */
class ScribbleTest {
    private static final Trial TRIAL = new Trial(Location.function("f"), 50, Experiment.Stage.SCREEN, 1, 0, 0, "", 0);

    @Property(tries = 40, seed = "7")
    void theDriverReadsItWithoutFailing(@ForAll long seed) {
        var random = new SplittableRandom(seed);
        RunSettings settings =
                Invocation.parse(List.of("", "--", "app"), Map.of(), 1).runs().get(0);
        Region region = Region.create(1);
        var recorder = new Recorder(settings.output().journal(), null);
        try (var observer =
                new Observer(region, new Scope(settings.scope(), settings.mode()), settings, null, recorder)) {
            for (int round = 0; round < 5; round++) {
                observer.startPlan(TRIAL);
                var meter = new Meter(region, observer.clock, observer.points);
                scribble(region, random);
                meter.close();
                observer.clock.stop();
                Tally tally = observer.tally(true);
                observer.processes.living();

                assertThat(tally.pauseNanos()).isBetween(0L, tally.wallNanos());
                assertThat(tally.samples()).allMatch(samples -> samples.count() > 0 && samples.nanos() > 0);
                meter.result(TRIAL, 0, observer.surroundings(0, 0, 1))
                        .ifPresent(experiment ->
                                assertThat(experiment.durationNanos()).isNotNegative());
            }
        }
    }

    private static void scribble(Region region, SplittableRandom random) {
        long read = region.getLong(Layout.REGION_SAMPLES_READ_AT);
        fill(region, random, 0, Layout.REGION_PROCESSES_AT + 64);
        fill(region, random, Layout.REGION_VISITS_AT, 256);
        fill(region, random, Layout.REGION_POINTS_AT, 4 * Layout.POINT_BYTES);
        fill(region, random, Layout.REGION_MODULES_AT, 4 * Layout.MODULE_SLOT_BYTES);
        // Tickets that fit, or no sample would be looked at.
        for (long ticket = read; ticket != read + 50; ticket++) {
            int at = Layout.REGION_SAMPLES_AT + Math.floorMod(ticket, Layout.RING_SAMPLES) * Layout.SAMPLE_BYTES;
            fill(region, random, at, Layout.SAMPLE_BYTES);
            region.putLong(at + Layout.SAMPLE_TICKET_AT, ticket + 1);
        }
        if (random.nextInt(4) > 0) region.putLong(Layout.REGION_SAMPLES_CLAIMED_AT, read + 50);
    }

    private static void fill(Region region, SplittableRandom random, int start, int bytes) {
        for (int at = start; at < start + bytes; at += Long.BYTES) {
            region.putLong(at, random.nextLong() >> (random.nextBoolean() ? 0 : random.nextInt(64)));
        }
    }
}
