/*
 * A pipeline with a latency point, which begins on one thread and ends on another. Two requests are in flight at a
 * time, and they queue for the slower stage. So answering decides both latency and throughput, and a request that is
 * parsed sooner only waits longer.
 */
#include "example.h"
#include "points.h"

#include <pthread.h>
#include <semaphore.h>

enum { IN_FLIGHT = 2 };

static sem_t admitted;
static sem_t parsed;
static long requests;

static void *answer_requests(void *unused) {
    for (long request = 0; request < requests; request++) {
        sem_wait(&parsed);
        WORK(2500); /* answer the request */
        END("request");
        PROGRESS("answer");
        sem_post(&admitted);
    }
    return unused;
}

int main(int argc, char **argv) {
    requests = argument(argc, argv, 1, 4000, "[REQUESTS]");
    sem_init(&admitted, 0, IN_FLIGHT);
    sem_init(&parsed, 0, 0);
    pthread_t answerer;
    pthread_create(&answerer, NULL, answer_requests, NULL);
    for (long request = 0; request < requests; request++) {
        sem_wait(&admitted);
        BEGIN("request");
        WORK(1500); /* parse the request */
        sem_post(&parsed);
    }
    pthread_join(answerer, NULL);
    printf("%ld requests\n", requests);
}
