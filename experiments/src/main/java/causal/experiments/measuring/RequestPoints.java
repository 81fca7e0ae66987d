package causal.experiments.measuring;

import causal.core.Latency;
import causal.core.Tally;
import causal.experiments.protocol.JobTable;
import causal.experiments.protocol.Point;
import causal.experiments.protocol.SharedMemory;
import causal.shim.Layout;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Decides whether the requests that the shim counts on a listening address are the program's progress. They are if
 * they keep coming, and are open for a fair part of the time that the program works. A status port fails that test,
 * whether a batch job has it or a server.
 */
final class RequestPoints {
    private static final Pattern NAME = Pattern.compile("(?s)(?:requests|response time) on (.*)");
    private static final long SHORTEST_SPAN_NANOS = 400_000_000;
    private static final int FEWEST_IN_A_SPAN = 3;
    /** One span may be a burst, as when the parts of a job find each other. */
    private static final int SPANS_IN_A_ROW = 2;

    private static final double OPEN_SHARE_TO_COUNT = 0.05;
    private static final double OPEN_SHARE_TO_STAY = 0.01;

    private final class Address {
        final Point latency;
        Point.Requests before;
        long spanStartNanos;
        long workBeforeNanos = workNanos;
        int busySpans;
        int idleSpans;
        boolean counts;

        Address(Point latency, long now) {
            this.latency = latency;
            before = latency.requests(0);
            spanStartNanos = now;
        }

        void review(long now) {
            if (now - spanStartNanos < SHORTEST_SPAN_NANOS) return;
            Point.Requests after = latency.requests(0);
            Latency span = latency.between(before, after, 0);
            if (span.departures() < FEWEST_IN_A_SPAN) return;
            double least = (counts ? OPEN_SHARE_TO_STAY : OPEN_SHARE_TO_COUNT) * (workNanos - workBeforeNanos);
            boolean isBusy = span.inFlightNanos() >= least;
            busySpans = isBusy ? busySpans + 1 : 0;
            idleSpans = isBusy ? 0 : idleSpans + 1;
            before = after;
            spanStartNanos = now;
            workBeforeNanos = workNanos;
        }
    }

    private final SharedMemory shared;
    private final Map<String, Address> addresses = new HashMap<>();
    private long workNanos;
    private int pointsSeen;
    private boolean hasGivenWay;

    RequestPoints(SharedMemory shared) {
        this.shared = shared;
    }

    /** Whether the point is to be left out for now. */
    boolean hides(Point point) {
        String name = addressOf(point);
        if (name.isEmpty()) return false;
        Address address = addresses.get(name);
        return hasGivenWay || address == null || !address.counts;
    }

    /** For good, since the program has a better measure of progress. */
    void giveWay() {
        if (!hasGivenWay)
            shared.putLong(
                    Layout.SHARED_AUTOMATIC_AT,
                    shared.getLong(Layout.SHARED_AUTOMATIC_AT) & ~Layout.AUTOMATIC_REQUESTS);
        hasGivenWay = true;
    }

    /** {@code points} are all that the program has made so far, in their order. */
    void review(List<Point> points, List<Tally.Samples> samples, long now) {
        // The daemons of an MPI job answer its ranks.
        if (new JobTable(shared).ranksHere() > 0) giveWay();
        if (hasGivenWay) return;
        for (Tally.Samples each : samples) workNanos += each.stack().isRunning() ? each.nanos() : 0;
        for (Point point : points.subList(pointsSeen, points.size())) {
            if (point.isLatency() && !addressOf(point).isEmpty())
                addresses.put(addressOf(point), new Address(point, now));
        }
        pointsSeen = points.size();
        addresses.values().forEach(address -> address.review(now));
        // A server that is busy with something else for a while keeps its points.
        if (addresses.values().stream().noneMatch(address -> address.busySpans >= SPANS_IN_A_ROW)) return;
        for (Address address : addresses.values())
            address.counts = address.counts ? address.idleSpans < SPANS_IN_A_ROW : address.busySpans >= SPANS_IN_A_ROW;
    }

    /** Empty for any other point. */
    private static String addressOf(Point point) {
        if (!point.isAutomatic()) return "";
        Matcher name = NAME.matcher(point.name());
        return name.matches() ? name.group(1) : "";
    }
}
