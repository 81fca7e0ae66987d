#include "stand_in.h"

#include <time.h>

enum { INVALID_VALUE = 1, NOT_READY = 600 };

static int64_t busy_until_ns;
static int depth;
static uint64_t ranges;

static int64_t now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static int enqueue(size_t microseconds) {
    int64_t now = now_ns();
    busy_until_ns = (busy_until_ns > now ? busy_until_ns : now) + (int64_t)microseconds * 1000;
    return 0;
}

static int spin(void) {
    while (now_ns() < busy_until_ns) {
    }
    return 0;
}

/* It checks the arguments that travel on the stack, which a wrapper must pass on. */
int hipLaunchKernel(const void *kernel, dim3 blocks, dim3 threads, void **arguments, size_t shared, void *stream) {
    (void)kernel;
    return threads.z != 1 || arguments || shared || stream ? INVALID_VALUE : enqueue(blocks.x);
}

int rocblas_sgemm(size_t microseconds) { return enqueue(microseconds); }

int hipMemcpyAsync(void *to, const void *from, size_t bytes, int kind, void *stream) {
    (void)to, (void)from, (void)kind;
    return stream ? INVALID_VALUE : enqueue(bytes) + spin();
}

int hipDeviceSynchronize(void) { return spin(); }

int hipEventSynchronize(void *event) {
    struct timespec end = {busy_until_ns / 1000000000, busy_until_ns % 1000000000};
    return event ? INVALID_VALUE : clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, NULL);
}

int hipStreamQuery(void *stream) { return stream ? INVALID_VALUE : now_ns() < busy_until_ns ? NOT_READY : 0; }

int hipMemcpy(void *to, const void *from, size_t bytes, int kind) {
    (void)to, (void)from, (void)kind;
    return enqueue(bytes) + spin();
}

void roctxMarkA(const char *message) { (void)message; }
int roctxRangePushA(const char *message) { return message ? depth++ : -1; }
int roctxRangePop(void) { return depth ? --depth : -1; }
uint64_t roctxRangeStartA(const char *message) { return message ? ++ranges : 0; }
void roctxRangeStop(uint64_t id) { (void)id; }

int ncclAllReduce(const void *from, void *to, size_t count, int type, int operation, void *communicator, void *stream) {
    (void)from, (void)to, (void)type, (void)operation, (void)communicator;
    return stream ? INVALID_VALUE : enqueue(count);
}
