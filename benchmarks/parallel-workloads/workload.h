/* Parallel programs whose true speedup curve can be measured, because the marked line can really be shortened.
 *
 *   PROGRAM NAME GRAIN_US run SECONDS     run unchanged, for the profiler
 *   PROGRAM NAME GRAIN_US truth SECONDS   take 0, 25, 50 and 75 % off the line in turn, and print the gains
 */
#pragma once
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifdef OWN_POINT
#include <coz.h>
#define PROGRESS() COZ_PROGRESS_NAMED("visit")
#else
#define PROGRESS() (void)0
#endif

enum { TURNS_PER_US = 750, LEVELS = 4, LEVEL_PERCENT = 25, MOST_ROUNDS = 1000, SLICE_US = 100000 };

/* `slice` does so many steps of the program. */
struct workload {
    const char *name;
    void (*slice)(long steps);
};

/* Volatile, or the compiler lifts its load out of a branch, and a rank runs part of another rank's line. */
static volatile double grain_us;
static int percent_off;

/* Dependent arithmetic that stays on the line that uses it. */
#define WORK(us)                                                                                                       \
    for (uint64_t state = 1, turns = (uint64_t)((us)*TURNS_PER_US); turns; turns--) {                                  \
        state = state * 2862933555777941757U + 3;                                                                      \
        __asm__ volatile("" : "+r"(state));                                                                            \
    }
#define FIXED(grains) ((grains)*grain_us)
#define TUNED(grains) (FIXED(grains) * (100 - percent_off) / 100)

static inline double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static inline int rising(const void *a, const void *b) {
    double difference = *(const double *)a - *(const double *)b;
    return (difference > 0) - (difference < 0);
}

static inline void print_gains(double gains[LEVELS][MOST_ROUNDS], int rounds) {
    for (int level = 1; level < LEVELS; level++) {
        qsort(gains[level], rounds, sizeof(double), rising);
        printf("%d %.2f\n", level * LEVEL_PERCENT, (gains[level][(rounds - 1) / 2] + gains[level][rounds / 2]) / 2);
    }
}

/* `agreed` gives every process the first one's answer. */
static inline int run_workload(int count, char **words, const struct workload *workload, bool (*agreed)(bool),
                               bool prints) {
    while (count == 5 && workload->name && strcmp(workload->name, words[1]) != 0) workload++;
    if (count != 5 || !workload->name) {
        fprintf(stderr, "usage: %s NAME GRAIN_US run|truth SECONDS\n", words[0]);
        return 2;
    }
    static double gains[LEVELS][MOST_ROUNDS];
    grain_us = strtod(words[2], NULL);
    bool seeks_truth = strcmp(words[3], "truth") == 0;
    long steps = 1 + (long)(SLICE_US / grain_us);
    int rounds = 0;
    for (double end = seconds_now() + strtod(words[4], NULL), whole = 0; rounds < MOST_ROUNDS;) {
        for (int level = 0; level < LEVELS; level++) {
            percent_off = seeks_truth ? level * LEVEL_PERCENT : 0;
            double start = seconds_now();
            workload->slice(steps);
            if (level == 0) whole = seconds_now() - start;
            gains[level][rounds] = 100 * (1 - (seconds_now() - start) / whole);
        }
        rounds += seeks_truth;
        if (agreed(seconds_now() > end)) break;
    }
    if (prints && seeks_truth) print_gains(gains, rounds);
    if (prints && !seeks_truth) puts("finished");
    return 0;
}

static inline bool alone(bool answer) { return answer; }
