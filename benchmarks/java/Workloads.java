import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CyclicBarrier;

/** One small program for each way of waiting. Each method is one round of a thread; comments mark the lines under study. */
final class Workloads {
    private static final long K = 6364136223846793005L;
    private static final CyclicBarrier GATE = new CyclicBarrier(2);
    private static final Object LOCK = new Object();
    private static final BlockingQueue<Object> QUEUE = new ArrayBlockingQueue<>(2);

    private static long sink;

    private Workloads() {}

    static List<Harness.Unit> named(String name) {
        return switch (name) {
            case "serial" -> List.of(Workloads::serial);
            case "barrier" -> List.of(Workloads::barrierSlow, Workloads::barrierFast);
            case "slack" -> List.of(Workloads::slackFast, Workloads::slackSlow);
            case "lock-inside" -> List.of(Workloads::lockInside, Workloads::lockInside);
            case "queue" -> List.of(Workloads::producer, Workloads::consumer);
            case "waiting" -> List.of(Workloads::waiting);
            case "ranking" -> List.of(Workloads::critical, Workloads::relaxed);
            default -> throw new IllegalArgumentException("no such workload: " + name);
        };
    }

    /** Amdahl's law. */
    private static void serial() throws Exception {
        long x = sink;
        for (int n = Harness.tuned(0.6); n > 0; n--) x = x * K ^ n; // target: serial
        for (int n = Harness.plain(0.4); n > 0; n--) x = x * K ^ n;
        Harness.progress();
        sink = x;
    }

    /** The slower of two threads pays off up to 30 %. */
    private static void barrierSlow() throws Exception {
        long x = sink;
        for (int n = Harness.tuned(1.0); n > 0; n--) x = x * K ^ n; // target: barrier
        GATE.await();
        Harness.progress();
        sink = x;
    }

    private static void barrierFast() throws Exception {
        long x = sink;
        for (int n = Harness.plain(0.7); n > 0; n--) x = x * K ^ n;
        GATE.await();
        sink = x;
    }

    /** The faster of two threads is hot, and worth nothing. */
    private static void slackFast() throws Exception {
        long x = sink;
        for (int n = Harness.tuned(0.7); n > 0; n--) x = x * K ^ n; // target: slack
        GATE.await();
        sink = x;
    }

    private static void slackSlow() throws Exception {
        long x = sink;
        for (int n = Harness.plain(1.0); n > 0; n--) x = x * K ^ n;
        GATE.await();
        Harness.progress();
        sink = x;
    }

    /** A saturated monitor. */
    private static void lockInside() throws Exception {
        long x = sink;
        for (int n = Harness.plain(0.5); n > 0; n--) x = x * K ^ n;
        synchronized (LOCK) {
            for (int n = Harness.tuned(1.0); n > 0; n--) x = x * K ^ n; // target: lock-inside
        }
        Harness.progress();
        sink = x;
    }

    private static void producer() throws Exception {
        long x = sink;
        for (int n = Harness.tuned(1.0); n > 0; n--) x = x * K ^ n; // target: queue
        QUEUE.put(LOCK);
        sink = x;
    }

    private static void consumer() throws Exception {
        long x = sink;
        QUEUE.take();
        for (int n = Harness.plain(0.6); n > 0; n--) x = x * K ^ n;
        Harness.progress();
        sink = x;
    }

    private static void waiting() throws Exception {
        long x = sink;
        Thread.sleep(Harness.tunedMillis()); // target: waiting
        for (int n = Harness.plain(1.0); n > 0; n--) x = x * K ^ n;
        Harness.progress();
        sink = x;
    }

    /** Each line is worth its share of this thread's time. */
    private static void critical() throws Exception {
        long x = sink;
        for (int n = Harness.plain(0.17); n > 0; n--) x = x * K ^ n;
        for (int n = Harness.plain(0.15); n > 0; n--) x = x * K ^ n;
        for (int n = Harness.plain(0.30); n > 0; n--) x = x * K ^ n; // target: ranking
        for (int n = Harness.plain(0.20); n > 0; n--) x = x * K ^ n;
        for (int n = Harness.plain(0.18); n > 0; n--) x = x * K ^ n;
        GATE.await();
        Harness.progress();
        sink = x;
    }

    /** It holds the hottest line, and none is worth anything. */
    private static void relaxed() throws Exception {
        long x = sink;
        for (int n = Harness.plain(0.05); n > 0; n--) x = x * K ^ n;
        for (int n = Harness.plain(0.50); n > 0; n--) x = x * K ^ n;
        for (int n = Harness.plain(0.05); n > 0; n--) x = x * K ^ n;
        GATE.await();
        sink = x;
    }
}
