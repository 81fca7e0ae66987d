/* Prints what one visit to a throughput point takes, in nanoseconds, with a thread on every processor visiting it. */
#define _GNU_SOURCE
#include <pthread.h>
#include <rocprofiler-systems/causal.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { ROUNDS = 21, VISITS = 10000000 };

static pthread_barrier_t round_start;

static double now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static int ascending(const void *a, const void *b) {
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

static void *visit(void *median_ns) {
    double round_ns[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        pthread_barrier_wait(&round_start);
        double start_ns = now_ns();
        for (int i = 0; i < VISITS; i++) {
            ROCPROFSYS_CAUSAL_PROGRESS
        }
        round_ns[round] = (now_ns() - start_ns) / VISITS;
    }
    qsort(round_ns, ROUNDS, sizeof *round_ns, ascending);
    *(double *)median_ns = round_ns[ROUNDS / 2];
    return NULL;
}

int main(void) {
    static pthread_t threads[CPU_SETSIZE];
    static double median_ns[CPU_SETSIZE];
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) abort();
    int count = CPU_COUNT(&allowed);
    pthread_barrier_init(&round_start, NULL, count);
    for (int i = 0; i < count; i++) pthread_create(&threads[i], NULL, visit, &median_ns[i]);
    for (int i = 0; i < count; i++) pthread_join(threads[i], NULL);
    qsort(median_ns, count, sizeof *median_ns, ascending);
    printf("%.2f\n", median_ns[count - 1]);
}
