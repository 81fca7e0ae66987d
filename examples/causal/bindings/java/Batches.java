import causal.progress.Progress;

/**
 * Each batch is one request, and each item a visit.
 *
 * <pre>java -cp PREFIX/share/java/rocprof-sys-causal-progress.jar Batches.java [BATCHES]</pre>
 */
final class Batches {
    private static final int ITEMS = 4;

    public static void main(String[] args) {
        int batches = args.length > 0 ? Integer.parseInt(args[0]) : 5000;
        long state = 1;
        for (int batch = 0; batch < batches; batch++) {
            try (var request = Progress.scope("batch")) {
                for (int item = 0; item < ITEMS; item++) {
                    for (int step = 0; step < 200_000; step++) state = (state ^ (state >>> 7)) * 31;
                    Progress.visit("item");
                }
            }
        }
        System.out.println(batches + " batches, checksum " + state);
    }
}
