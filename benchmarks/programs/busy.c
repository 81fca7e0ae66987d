/* Keeps every processor busy for some seconds, and prints the rounds a second after the first half second.
 *
 *     busy compute|locks SECONDS     with `locks`, each round of about a microsecond takes a lock of the thread's own
 */
#include <coz.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { STEPS_PER_ROUND = 750, ROUNDS_PER_VISIT = 200 };

static _Atomic long visits;

static void *work(void *takes_locks) {
    pthread_mutex_t own = PTHREAD_MUTEX_INITIALIZER;
    for (unsigned long x = 1;; visits++) {
        for (int round = 0; round < ROUNDS_PER_VISIT; round++) {
            if (takes_locks) pthread_mutex_lock(&own);
            for (int i = 0; i < STEPS_PER_ROUND; i++) __asm__ volatile("" : "=r"(x) : "0"(x * x + 1));
            if (takes_locks) pthread_mutex_unlock(&own);
        }
        COZ_PROGRESS;
    }
    return NULL;
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

int main(int argc, char **argv) {
    if (argc != 3) return 2;
    pthread_t thread;
    long threads = sysconf(_SC_NPROCESSORS_ONLN);
    for (long i = 0; i < threads; i++) pthread_create(&thread, NULL, work, strcmp(argv[1], "locks") ? NULL : argv);
    usleep(500000);
    long before = visits;
    double start = now();
    usleep((useconds_t)(strtod(argv[2], NULL) * 1e6));
    printf("%.0f\n", (double)(visits - before) * ROUNDS_PER_VISIT / (now() - start) / (double)threads);
    return 0;
}
