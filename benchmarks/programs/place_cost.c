/* Prints the median time of one call of an empty function, in nanoseconds. It knows nothing of the profiler. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { ROUNDS = 21, CALLS = 200000 };

static volatile long calls;

__attribute__((noinline)) void place(void) { calls++; }

static double now_ns(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static int by_size(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(void) {
    double each_ns[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        double start = now_ns();
        for (int i = 0; i < CALLS; i++) place();
        each_ns[round] = (now_ns() - start) / CALLS;
    }
    qsort(each_ns, ROUNDS, sizeof *each_ns, by_size);
    printf("%.1f\n", each_ns[ROUNDS / 2]);
}
