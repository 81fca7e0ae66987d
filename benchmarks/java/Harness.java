import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Runs a workload whose true speedup curve can be measured.
 *
 * <pre>
 * Harness NAME run SECONDS     unchanged, for the profiler to study
 * Harness NAME truth SECONDS   really shortens the target line by 25, 50 and 75 % in alternating slices,
 *                              and prints the median program speedup of each
 * </pre>
 */
public final class Harness {
    private static final int GRAIN_MILLIS = 4;
    private static final int STEPS_PER_GRAIN = GRAIN_MILLIS * 500_000;
    private static final int SLICE_MILLIS = 200;
    private static final int[] LEVELS = {25, 50, 75};

    private static final AtomicLong visits = new AtomicLong();
    private static volatile long lastVisitNanos;
    private static volatile int percentRemoved;

    interface Unit {
        void run() throws Exception;
    }

    private Harness() {}

    public static void main(String[] args) throws Exception {
        List<Unit> units = Workloads.named(args[0]);
        for (int i = 0; i < units.size(); i++) repeat(units.get(i), units.size() > 1 ? i : -1);
        long millis = (long) (Double.parseDouble(args[2]) * 1000);
        if (args[1].equals("truth")) printTruth(millis);
        else Thread.sleep(millis);
    }

    static int plain(double grains) {
        return (int) (grains * STEPS_PER_GRAIN);
    }

    static int tuned(double grains) {
        return plain(grains * (100 - percentRemoved) / 100);
    }

    static long tunedMillis() {
        return GRAIN_MILLIS * (100L - percentRemoved) / 100;
    }

    static void progress() {
        lastVisitNanos = System.nanoTime();
        visits.incrementAndGet();
    }

    private static void repeat(Unit unit, int processor) {
        var thread = new Thread(() -> {
            try {
                if (processor >= 0) pin(processor);
                while (true) unit.run();
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        });
        thread.setDaemon(true);
        thread.start();
    }

    /** Left alone, the scheduler sometimes stacks threads that meet on one processor. */
    private static void pin(int processor) throws IOException, InterruptedException {
        Path task = Files.readSymbolicLink(Path.of("/proc/thread-self")).getFileName();
        new ProcessBuilder("taskset", "-pc", String.valueOf(processor), task.toString())
                .start()
                .waitFor();
    }

    private static void printTruth(long millis) throws InterruptedException {
        Thread.sleep(1000);
        List<List<Double>> gains = List.of(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        for (long end = System.nanoTime() + millis * 1_000_000; System.nanoTime() < end; ) {
            double baseline = periodAt(0);
            for (int i = 0; i < LEVELS.length; i++) gains.get(i).add(100 * (1 - periodAt(LEVELS[i]) / baseline));
        }
        for (int i = 0; i < LEVELS.length; i++) {
            List<Double> sorted = gains.get(i).stream().sorted().toList();
            System.out.println(LEVELS[i] + " " + (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2);
        }
    }

    private static double periodAt(int percent) throws InterruptedException {
        percentRemoved = percent;
        Thread.sleep(SLICE_MILLIS / 4);
        long before = visits.get();
        long start = lastVisitNanos;
        Thread.sleep(SLICE_MILLIS);
        return (double) (lastVisitNanos - start) / (visits.get() - before);
    }
}
