/* Workloads for latency, end-to-end runs and function mode, each with one function, `tuned`, under study.
 *
 *   modes NAME PERCENT SECONDS    really shortens it by PERCENT, and prints the mean, median and 99th percentile of the
 *                                 latency, and the time per request
 */
#include "harness.h"

#include <math.h>
#include <rocprofiler-systems/causal.h>
#include <semaphore.h>

enum { MOST_REQUESTS = 1 << 20 };

static double latencies[MOST_REQUESTS], arrivals[MOST_REQUESTS];
static atomic_long finished;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t gate;
static sem_t queued;

__attribute__((noinline)) static void tuned(double grains) { WORK(TUNED(grains)) }
__attribute__((noinline)) static void plain(double grains) { WORK(PLAIN(grains)) }

static double begin(void) {
    ROCPROFSYS_CAUSAL_BEGIN("request");
    return now();
}
static void end(double began) {
    latencies[finished++ % MOST_REQUESTS] = now() - began;
    ROCPROFSYS_CAUSAL_END("request");
}

/* Closed loop: two clients think, then share a lock. */
static void client(void) {
    for (;; usleep(PLAIN(0.5))) {
        double began = begin();
        plain(0.3);
        pthread_mutex_lock(&lock);
        tuned(1.0);
        pthread_mutex_unlock(&lock);
        end(began);
    }
}
static void closed(void) { threads_apart(client, client); }

/* Closed loop: the function is in the one request in ten that makes the tail. */
static void tail_client(void) {
    for (int i = 0;; i++) {
        double began = begin();
        plain(0.5);
        if (i % 10 == 0) tuned(1.0);
        end(began);
    }
}
static void tail(void) { thread(tail_client); }

/* Open loop: requests arrive in bursts of three whatever the server does. */
static void serve(void) {
    for (long i = 0;; i++) {
        sem_wait(&queued);
        tuned(0.4), plain(0.2);
        end(arrivals[i % MOST_REQUESTS]);
    }
}
static void arrive(void) {
    static long count;
    for (int i = 0; i < 3; i++) arrivals[count++ % MOST_REQUESTS] = begin(), sem_post(&queued);
}
static void after_sleeps(void) { for (;; arrive()) usleep(PLAIN(2.6)); }
static void on_schedule(void) {
    for (double due = now();; arrive()) {
        due += PLAIN(2.6) * 1e-6;
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &(struct timespec){due, (due - (long)due) * 1e9}, NULL);
    }
}
static void open_loop(void) { threads_apart(serve, after_sleeps); }
static void scheduled(void) { threads_apart(serve, on_schedule); }

/* Two threads that meet; the function pays up to 30 %. */
static void slower(void) {
    for (;; ) {
        double began = begin();
        tuned(1.0), pthread_barrier_wait(&gate);
        end(began);
        ROCPROFSYS_CAUSAL_PROGRESS_NAMED("round");
    }
}
static void faster(void) { for (;; pthread_barrier_wait(&gate)) plain(0.7); }
static void rounds(void) { threads_apart(slower, faster); }

int main(int argc, char **argv) {
    static const struct workload all[] = {
        {"closed", closed}, {"tail", tail}, {"open", open_loop}, {"scheduled", scheduled}, {"rounds", rounds},
        {"batch", rounds}, {NULL, NULL},
    };
    const struct workload *chosen = all;
    while (argc == 4 && chosen->name && strcmp(chosen->name, argv[1]) != 0) chosen++;
    require(argc == 4 && chosen->name, "usage: modes NAME PERCENT SECONDS");
    shared = calloc(1, sizeof *shared);
    shared->percent_removed = atoi(argv[2]);
    grain_us = 2000;
    pthread_barrier_init(&gate, NULL, 2);
    sem_init(&queued, 0, 0);
    double seconds = atof(argv[3]), started = now();
    chosen->start();
    /* A batch is a fixed amount of work, for end-to-end runs. */
    if (strcmp(chosen->name, "batch") == 0) while (finished < seconds * 1e6 / grain_us) usleep(1000);
    else wait_for(seconds);

    long count = finished < MOST_REQUESTS ? finished : MOST_REQUESTS;
    double elapsed = now() - started, sum = 0;
    qsort(latencies, count, sizeof *latencies, by_value);
    for (long i = 0; i < count; i++) sum += latencies[i];
    printf("%g %g %g %g\n", sum / count, latencies[count / 2], latencies[count * 99 / 100], elapsed / count);
    return 0;
}
