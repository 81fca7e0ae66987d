/*
 * A lock as the bottleneck. Two threads prepare records in parallel and store them under one lock, which is always
 * held. So the line inside the lock sets the pace, and the line outside it is worth nothing.
 */
#include "example.h"
#include "points.h"

#include <pthread.h>

enum { THREADS = 2 };

static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static long records_per_thread;
static long stored;

static void *store_records(void *unused) {
    for (long record = 0; record < records_per_thread; record++) {
        WORK(1000); /* prepare the record */
        pthread_mutex_lock(&table_lock);
        WORK(2000); /* store it in the table */
        stored++;
        pthread_mutex_unlock(&table_lock);
        PROGRESS("record");
    }
    return unused;
}

int main(int argc, char **argv) {
    records_per_thread = argument(argc, argv, 1, 2500, "[RECORDS_PER_THREAD]");
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, store_records, NULL);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    printf("%ld records\n", stored);
}
