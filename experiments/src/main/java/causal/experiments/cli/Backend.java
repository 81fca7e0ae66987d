package causal.experiments.cli;

/** The sampler that the user asked for. */
public enum Backend {
    /** Perf where it works, else timers. */
    AUTO,
    PERF,
    TIMER
}
