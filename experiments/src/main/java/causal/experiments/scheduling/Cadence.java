package causal.experiments.scheduling;

import causal.core.Tally;
import causal.core.Throughput;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Follows how often each progress point is visited, and picks the one that the windows are cut to. */
final class Cadence {
    private static final double MEMORY_NANOS = 5e8;
    private static final double MEMORY_VISITS = 8;
    /** Points slower than this set the pace only if there is no other, or now and then. */
    private static final double BRISK_NANOS = 2.5e8;

    private static final double IDLE_NANOS = 1e9;
    private static final double IDLE_PERIODS = 5;
    private static final double LONGEST_PERIOD_NANOS = 3e10;

    /** Processor time has no period. Its windows are cut as if threads met this often. */
    private static final double WORK_PERIOD_NANOS = 1.5e7;

    /** One progress point. */
    static final class Point {
        final String name;
        boolean latency;
        final TailSearch tail = new TailSearch();
        /** The time spent on windows cut for this point when it did not lead. */
        double servedNanos;

        private long visitsThisRun;
        private double lastSeenNanos;
        private double recentNanos;
        private double recentVisits;

        Point(String name) {
            this.name = name;
        }

        double periodNanos() {
            return name.equals(Throughput.WORK)
                    ? WORK_PERIOD_NANOS
                    : Math.min(LONGEST_PERIOD_NANOS, recentNanos / recentVisits);
        }

        private double idleAfterNanos() {
            return Math.max(IDLE_NANOS, IDLE_PERIODS * periodNanos());
        }

        private void visit(long count, double nowNanos, double tallyNanos) {
            if (visitsThisRun > 0) {
                double gap = nowNanos - lastSeenNanos;
                // A long rest says little about the pace that follows it.
                if (recentVisits > 0) gap = Math.min(gap, Math.max(tallyNanos, idleAfterNanos()));
                double kept = 1 / (1 + Math.min(gap / MEMORY_NANOS, count / MEMORY_VISITS));
                recentNanos = recentNanos * kept + gap;
                recentVisits = recentVisits * kept + count;
            }
            visitsThisRun += count;
            lastSeenNanos = nowNanos;
        }
    }

    private final Map<String, Point> points = new HashMap<>();
    private double nowNanos;
    private @Nullable Point lead;

    Point point(String name) {
        Point point = points.get(name);
        if (point == null) {
            point = new Point(name);
            points.put(name, point);
        }
        return point;
    }

    double nowNanos() {
        return nowNanos;
    }

    void observe(Tally tally) {
        nowNanos += tally.wallNanos();
        for (Throughput visits : tally.visits()) {
            if (visits.visits() > 0) point(visits.point()).visit(visits.visits(), nowNanos, (double) tally.wallNanos());
        }
    }

    private boolean isLive(Point point) {
        return point.recentVisits > 0 && nowNanos - point.lastSeenNanos <= point.idleAfterNanos();
    }

    /** The slowest of the brisk points, since its windows suit the quicker ones too; null while none is visited. */
    @Nullable
    Point lead() {
        Point best = null;
        for (Point point : points.values()) {
            if (isLive(point) && (best == null || merit(point) > merit(best))) best = point;
        }
        if (best != null) lead = best;
        return best;
    }

    /** The lead if it is a latency point, else the busiest one whose requests are paired, if there is any. */
    Point timed(Point leading) {
        if (leading.latency) return leading;
        return points.values().stream()
                .filter(point -> isLive(point) && point.tail.requests() > 0)
                .max(Comparator.comparingDouble(point -> point.tail.requests()))
                .orElse(leading);
    }

    private double merit(Point point) {
        double period = point.periodNanos();
        // The present lead is favoured, so that two points of one pace do not take turns.
        double favour = point.equals(lead) ? 1.5 : 1;
        if (period > BRISK_NANOS * favour) return -period / favour;
        if (point.visitsThisRun < MEMORY_VISITS) return 0;
        return period * favour + (point.latency ? 0 : 4 * BRISK_NANOS);
    }

    /** A point too slow for the lead's windows, whose own would keep to a quarter of the run; or null. */
    @Nullable
    Point owedATurn(Point leading) {
        for (Point point : points.values()) {
            if (!isLive(point) || point.visitsThisRun < 4) continue;
            if (point.periodNanos() <= Math.max(BRISK_NANOS, 3 * leading.periodNanos())) continue;
            double served = 0;
            for (Point other : points.values()) served += other.servedNanos;
            double cost = 3 * Timing.forPeriod(point.name, point.periodNanos()).costNanos();
            if (point.servedNanos + cost <= nowNanos / 4 && served + cost <= nowNanos / 3) return point;
        }
        return null;
    }
}
