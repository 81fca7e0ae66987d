#include <pthread.h>
#include <unistd.h>

static void *work(void *visit) {
    for (; access("stop", F_OK) != 0; ((void (*)(void))visit)())
        for (volatile int i = 0; i < 100000; i++) {
        }
    return NULL;
}

int run(void *visit) {
    pthread_t worker;
    return pthread_create(&worker, NULL, work, visit) + pthread_join(worker, NULL);
}
