#include "kernels.h"

const bool runs_cpu = RUNS_CPU;
const bool runs_rng = RUNS_RNG;
