/* Threads that build and check lists in the Boehm collector's heap, which stops them with signals. */
#define GC_THREADS
#include <coz.h>
#include <gc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct node {
    struct node *next;
    long value;
};

static void *churn(void *collects) {
    while (access("stop", F_OK) != 0) {
        struct node *list = NULL;
        for (long i = 1; i <= 1000; i++) {
            struct node *node = GC_MALLOC(sizeof *node);
            *node = (struct node){list, i};
            list = node;
        }
        if (collects) GC_gcollect();
        long sum = 0;
        for (; list; list = list->next) sum += list->value;
        if (sum != 500500) abort();
        COZ_PROGRESS;
    }
    return NULL;
}

int main(void) {
    GC_INIT();
    pthread_t threads[4];
    for (long i = 0; i < 4; i++) pthread_create(&threads[i], NULL, churn, (void *)(i % 2));
    for (long i = 0; i < 4; i++) pthread_join(threads[i], NULL);
    puts(GC_get_gc_no() > 100 ? "collected" : "too few collections");
}
