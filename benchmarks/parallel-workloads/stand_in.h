/* A stand-in for ROCm's libraries, under their names. Its device is a clock: a kernel or a copy takes a given time. */
#pragma once
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint32_t x, y, z;
} dim3;

/* Takes `blocks.x` microseconds, after the work before it. */
int hipLaunchKernel(const void *kernel, dim3 blocks, dim3 threads, void **arguments, size_t shared, void *stream);
/* A library with a runtime of its own, whose launches no wrapper sees. */
int rocblas_sgemm(size_t microseconds);
/* Spins until the device is done, as for memory that is not pinned. */
int hipMemcpyAsync(void *to, const void *from, size_t bytes, int kind, void *stream);
/* Spins, as the real runtimes do. */
int hipDeviceSynchronize(void);
/* Sleeps. */
int hipEventSynchronize(void *event);
int hipStreamQuery(void *stream);
/* Takes a microsecond for each byte, and spins. */
int hipMemcpy(void *to, const void *from, size_t bytes, int kind);

void roctxMarkA(const char *message);
int roctxRangePushA(const char *message);
int roctxRangePop(void);
uint64_t roctxRangeStartA(const char *message);
void roctxRangeStop(uint64_t id);

int ncclAllReduce(const void *from, void *to, size_t count, int type, int operation, void *communicator, void *stream);
