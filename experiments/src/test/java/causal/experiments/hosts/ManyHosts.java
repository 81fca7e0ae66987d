package causal.experiments.hosts;

/** What leading a job costs as the job grows. {@code benchmarks/many-hosts} runs it. */
final class ManyHosts {
    private static final int SECONDS = 60;

    private ManyHosts() {}

    private static long heldBytes() {
        System.gc();
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }

    private static double[] costs(int hosts) {
        long before = heldBytes();
        var job = new SimulatedJob(hosts);
        job.run(SECONDS);
        job.dismissFollowers();
        double[] costs = {job.leaderNanos / 1e7 / SECONDS, (heldBytes() - before) / 1e6, job.bytes / 1e6 / SECONDS};
        System.out.printf("%6d%18.1f%12.1f%15.2f%9d%8d%n", hosts, costs[0], costs[1], costs[2], job.agreed, job.failed);
        if (job.failed > 0) System.exit(1);
        return costs;
    }

    public static void main(String[] arguments) {
        System.out.println("To warm up:");
        costs(16);
        System.out.println(" hosts      processor, %  memory, MB  traffic, MB/s  windows  failed");
        int fewest = 16;
        double[] least = costs(fewest);
        boolean isLinear = true;
        for (int hosts : new int[] {128, 1024}) {
            double[] costs = costs(hosts);
            for (int at = 0; at < costs.length; at++) isLinear &= costs[at] / (hosts - 1) <= least[at] / (fewest - 1);
        }
        System.out.println(isLinear ? "No cost grows faster than the hosts." : "A cost grows faster than the hosts.");
        System.exit(isLinear ? 0 : 1);
    }
}
