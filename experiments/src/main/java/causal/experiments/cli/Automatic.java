package causal.experiments.cli;

/** A source of progress points that the profiler adds by itself. */
public enum Automatic {
    KOKKOS,
    OPENMP,
    MPI,
    ROCTX,
    RCCL,
    REQUESTS
}
