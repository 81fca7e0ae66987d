/* Which kinds of work causal.cpp does. They are linked in, so that it is compiled once for all three programs. */
#ifndef KERNELS_H
#define KERNELS_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

extern const bool runs_cpu;
extern const bool runs_rng;

#ifdef __cplusplus
}
#endif

#endif
