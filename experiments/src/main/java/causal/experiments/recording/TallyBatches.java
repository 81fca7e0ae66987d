package causal.experiments.recording;

import causal.core.Tally;
import causal.core.Throughput;
import causal.core.format.Tallies;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Merges tallies into about one a second. The one with a point's first visit, and those after the latest visit, stay
 * apart: the report leaves out start-up and shut-down, which would dilute every gain.
 */
final class TallyBatches {
    private static final long BATCH_NANOS = 1_000_000_000;

    private final Consumer<Tally> journal;
    private final Tallies toLastVisit = new Tallies();
    private final Tallies sinceLastVisit = new Tallies();
    private final Set<String> visitedPoints = new HashSet<>();
    private long batchedNanos;

    TallyBatches(Consumer<Tally> journal) {
        this.journal = journal;
    }

    void add(Tally tally) {
        List<String> points = tally.visits().stream().map(Throughput::point).toList();
        boolean hasFirstVisit = visitedPoints.addAll(points);
        if (hasFirstVisit) flush();
        if (points.isEmpty()) {
            sinceLastVisit.add(tally);
        } else {
            if (!sinceLastVisit.isEmpty()) toLastVisit.add(sinceLastVisit.drain());
            toLastVisit.add(tally);
        }
        batchedNanos += tally.wallNanos();
        if (hasFirstVisit || batchedNanos >= BATCH_NANOS) flush();
    }

    void flush() {
        batchedNanos = 0;
        if (!toLastVisit.isEmpty()) journal.accept(toLastVisit.drain());
        if (!sinceLastVisit.isEmpty()) journal.accept(sinceLastVisit.drain());
    }
}
