/* Requests come on a schedule, whatever the server does, until "stop" appears. One in fifty takes a slow path. */
#include <pthread.h>
#include <rocprofiler-systems/causal.h>
#include <time.h>
#include <unistd.h>

#define WORK(steps)                                                                                                    \
    for (volatile long step = 0; step < (steps); step++) continue

static int queue[2];

static void *serve(void *unused) {
    uint64_t token;
    for (long served = 0; read(queue[0], &token, sizeof token) > 0; served++) {
        WORK(40000);                         // every request
        if (served % 50 == 0) WORK(4000000); // slow path
        rocprofsys_causal_finish("request", token);
    }
    return unused;
}

int main(void) {
    pthread_t server;
    struct timespec due;
    if (pipe(queue) != 0 || pthread_create(&server, NULL, serve, NULL) != 0) return 1;
    clock_gettime(CLOCK_MONOTONIC, &due);
    while (access("stop", F_OK) != 0) {
        due.tv_nsec = (due.tv_nsec + 1000000) % 1000000000;
        due.tv_sec += due.tv_nsec < 1000000;
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
        uint64_t token = rocprofsys_causal_start("request");
        if (write(queue[1], &token, sizeof token) < 0) return 1;
    }
}
