package causal.progress;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Progress points for programs on the JVM. Without the profiler they do nothing. All methods are thread-safe.
 *
 * <pre>{@code
 * try (var request = Progress.scope("request")) {
 *     handle();
 * }
 * Progress.visit("frame");
 * }</pre>
 */
public final class Progress {
    private static final int NO_POINT = -1;
    private static final Map<String, Integer> THROUGHPUT_POINTS = new ConcurrentHashMap<>();
    private static final Map<String, Integer> LATENCY_POINTS = new ConcurrentHashMap<>();
    private static volatile boolean profiling = agentIsLoaded();

    /** An open request, which closing ends. */
    public interface Scope extends AutoCloseable {
        @Override
        void close();
    }

    private Progress() {}

    /** Counts one visit to a throughput point. */
    public static void visit(String name) {
        if (profiling) nativeVisit(point(name, false));
    }

    /** Opens a request at a latency point. */
    public static void begin(String name) {
        if (profiling) nativeBegin(point(name, true));
    }

    /** Closes the latest open request with this name, if there is one. Another thread may have opened it. */
    public static void end(String name) {
        if (profiling) nativeEnd(point(name, true));
    }

    /** Starts a request at a latency point, and returns the token that finishes it. */
    public static long start(String name) {
        return profiling ? nativeStart(point(name, true)) : 0;
    }

    /** Finishes that request, on any thread or in any profiled process of this host. */
    public static void finish(String name, long token) {
        if (profiling) nativeFinish(point(name, true), token);
    }

    /** Opens a request at a latency point, for a {@code try} with resources. */
    public static Scope scope(String name) {
        begin(name);
        return () -> end(name);
    }

    private static int point(String name, boolean latency) {
        Map<String, Integer> points = latency ? LATENCY_POINTS : THROUGHPUT_POINTS;
        Integer known = points.get(name);
        if (known != null) return known;
        int point = nativePoint(name, latency);
        // Refused names are not kept, so the map is no larger than the profiler's table.
        if (point != NO_POINT) points.put(name, point);
        return point;
    }

    /** The agent calls this when a profiler attaches or leaves. Each one numbers the points in its own way. */
    @SuppressWarnings("UnusedMethod")
    private static void reconnect(boolean isConnected) {
        THROUGHPUT_POINTS.clear();
        LATENCY_POINTS.clear();
        profiling = isConnected;
    }

    private static boolean agentIsLoaded() {
        try {
            nativeVisit(NO_POINT);
            return true;
        } catch (UnsatisfiedLinkError absent) {
            return false;
        }
    }

    // The profiler's agent exports these. It gives one name the same point every time, and ignores NO_POINT.
    private static native int nativePoint(String name, boolean latency);

    private static native void nativeVisit(int point);

    private static native void nativeBegin(int point);

    private static native void nativeEnd(int point);

    private static native long nativeStart(int point);

    private static native void nativeFinish(int point, long token);
}
