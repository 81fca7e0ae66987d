package causal.core;

/** The visits to one throughput point in one stretch of time. A point that is not listed had none. */
public record Throughput(String point, long visits) {
    /** Stands in where a program has no progress point: each microsecond that it computes in scope is a visit. */
    public static final String WORK = "[processor time]";

    public Throughput {
        if (visits < 0) throw new IllegalArgumentException("negative visit count: " + visits);
    }
}
