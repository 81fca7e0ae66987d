package causal.experiments.settings;

/** A source of progress points that the profiler adds by itself. */
public enum Automatic {
    KOKKOS,
    OPENMP,
    MPI,
    ROCTX,
    RCCL
}
