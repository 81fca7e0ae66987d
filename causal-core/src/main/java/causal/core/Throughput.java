package causal.core;

/** The visits to one throughput point in one stretch of time. A point that is not listed had none. */
public record Throughput(String point, long visits) {
    public Throughput {
        if (visits < 0) throw new IllegalArgumentException("negative visit count: " + visits);
    }
}
