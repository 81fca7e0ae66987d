package causal.experiments.protocol;

import causal.core.Latency;
import causal.shim.Layout;
import java.util.ArrayList;
import java.util.List;

/** One progress point's counters. The user library and Coz's header count in different places; both are summed. */
public final class Point {
    private static final long OPEN_COUNT_MASK = (1L << Layout.OPEN_COUNT_BITS) - 1;

    /** A latency point's counters at one moment. */
    public static final class Requests {
        private final long begins;
        private final long ends;
        private final long openIntegral;
        private final int[] buckets;

        private Requests(long begins, long ends, long openIntegral, int[] buckets) {
            this.begins = begins;
            this.ends = ends;
            this.openIntegral = openIntegral;
            this.buckets = buckets;
        }
    }

    private final SharedMemory shared;
    private final int index;
    private final int at;
    private final String name;
    private final int flags;

    private Point(SharedMemory shared, int index, int at, int flags) {
        this.shared = shared;
        this.index = index;
        this.at = at;
        this.flags = flags;
        name = shared.getText(at + Layout.POINT_NAME_AT, Layout.MAX_NAME_BYTES);
    }

    /** Adds the points that the program has made since the list was last extended. */
    public static void extend(List<Point> known, SharedMemory shared) {
        for (int index = known.size(); index < Layout.MAX_POINTS; index++) {
            int at = Layout.SHARED_POINTS_AT + index * Layout.POINT_BYTES;
            int flags = shared.getInt(at + Layout.POINT_FLAGS_AT);
            if ((flags & Layout.POINT_READY) == 0) return;
            known.add(new Point(shared, index, at, flags));
        }
    }

    public String name() {
        return name;
    }

    public boolean isLatency() {
        return (flags & Layout.POINT_LATENCY) != 0;
    }

    public boolean isAutomatic() {
        return (flags & Layout.POINT_AUTOMATIC) != 0;
    }

    /** For a latency point, the requests that have ended. */
    public long visits() {
        long visits = shared.getLong(at + (isLatency() ? Layout.POINT_COZ_ENDS_AT : Layout.POINT_COZ_VISITS_AT));
        for (int stripe = 0; stripe < Layout.VISIT_STRIPES; stripe++) {
            visits += shared.getLong(Layout.SHARED_VISITS_AT + (stripe * Layout.MAX_POINTS + index) * Long.BYTES);
        }
        return visits;
    }

    /** Coz's header counts without a call, so how many of its requests are open can only be looked at now and then. */
    public boolean needsWatching() {
        return shared.getLong(at + Layout.POINT_COZ_BEGINS_AT) != 0;
    }

    /** Ends on a thread that had several requests open, so that they could not be paired with a begin. */
    public long overlappingEnds() {
        return increase(0, shared.getLong(at + Layout.POINT_OVERLAPPING_ENDS_AT));
    }

    /** Ends on a thread that had no request open. */
    public long foreignEnds() {
        return increase(0, shared.getLong(at + Layout.POINT_FOREIGN_ENDS_AT));
    }

    /** Ends that Coz's header counted. */
    public long countedEnds() {
        return increase(0, shared.getLong(at + Layout.POINT_COZ_ENDS_AT));
    }

    public long watchedOpenRequests() {
        long ends = shared.getLong(at + Layout.POINT_COZ_ENDS_AT);
        return Math.max(0, Math.min(shared.getLong(at + Layout.POINT_COZ_BEGINS_AT) - ends, OPEN_COUNT_MASK));
    }

    public Requests requests(long virtualNanos) {
        long word = shared.getLong(at + Layout.POINT_OPEN_REQUESTS_AT);
        long integral = (word & ~OPEN_COUNT_MASK)
                + (word & OPEN_COUNT_MASK) * (virtualNanos >>> Layout.OPEN_TIME_SHIFT << Layout.OPEN_COUNT_BITS);
        long begins = shared.getLong(at + Layout.POINT_BEGINS_AT) + shared.getLong(at + Layout.POINT_COZ_BEGINS_AT);
        long ends = visits();
        int[] buckets = new int[Layout.LATENCY_BUCKETS];
        for (int i = 0; i < buckets.length; i++)
            buckets[i] = shared.getInt(at + Layout.POINT_LATENCIES_AT + i * Integer.BYTES);
        return new Requests(begins, ends, integral, buckets);
    }

    /** What happened between two moments, given what watching added up to. */
    public Latency between(Requests start, Requests end, long watchedNanos) {
        var histogram = new ArrayList<Latency.Bucket>();
        for (int i = 0; i < Layout.LATENCY_BUCKETS; i++) {
            int count = end.buckets[i] - start.buckets[i];
            if (count > 0) histogram.add(new Latency.Bucket(middleOf(i), count));
        }
        long integral = (end.openIntegral - start.openIntegral) >> Layout.OPEN_COUNT_BITS << Layout.OPEN_TIME_SHIFT;
        return new Latency(
                name,
                increase(start.begins, end.begins),
                increase(start.ends, end.ends),
                Math.max(0, integral) + Math.max(0, watchedNanos),
                histogram);
    }

    /** How far a counter has moved; 0 if it has been scribbled on. */
    public static long increase(long before, long after) {
        long increase = after - before;
        return increase < 0 || increase > 1L << 50 ? 0 : increase;
    }

    private static long middleOf(int bucket) {
        int shift = Math.max(0, (bucket >> Layout.BUCKET_BITS) - 1);
        return ((long) (bucket - (shift << Layout.BUCKET_BITS)) << shift) + (1L << shift) / 2;
    }
}
