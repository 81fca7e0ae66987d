/* Programs whose gains are known: derived MODE SECONDS. Only the modes "lock" and "helper" mark progress. */
#include <coz.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#define WORK(us)                                                                                                       \
    for (uint64_t x = 1, n = (us)*UINT64_C(750); n; n--)                                                               \
    __asm__ volatile("" : "=r"(x) : "0"(x * 6364136223846793005U + 1))
#define CALLED __attribute__((noinline)) static

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t barrier;
static time_t end;

static bool goes_on(void) { return time(NULL) < end; }

CALLED void *take_turns(void *unused) {
    while (goes_on()) {
        WORK(2000);                // outside the lock
        pthread_mutex_lock(&lock); // takes the lock
        WORK(2400);                // first inside
        WORK(1600);                // second inside
        pthread_mutex_unlock(&lock);
        COZ_PROGRESS;
    }
    return unused;
}

CALLED void helper(int microseconds) { WORK(microseconds); }

CALLED void *slow(void *unused) {
    for (; goes_on(); pthread_barrier_wait(&barrier)) {
        helper(4000);
        COZ_PROGRESS;
    }
    return unused;
}

CALLED void *fast(void *unused) {
    for (;; pthread_barrier_wait(&barrier)) helper(2400);
    return unused;
}

CALLED void *keep_step(void *unused) {
    for (;; pthread_barrier_wait(&barrier)) WORK(2400); // has slack
    return unused;
}

CALLED void *set_pace(void *unused) {
    for (; goes_on(); pthread_barrier_wait(&barrier)) {
        WORK(2000); // sets the pace
        WORK(1000);
        WORK(1000);
    }
    return unused;
}

CALLED void *run_freely(void *unused) {
    for (;;) WORK(1000); // nobody waits for it
    return unused;
}

CALLED void *run_to_the_end(void *unused) {
    while (goes_on()) WORK(1000);
    return unused;
}

CALLED void touch_new_pages(void) {
    enum { BYTES = 1 << 20 };
    while (goes_on()) {
        volatile char *pages = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        for (int at = 0; at < BYTES; at += 4096) pages[at] = 1; // faults
        munmap((void *)pages, BYTES);
    }
}

CALLED void run_in_phases(void) {
    WORK(200000);
    WORK(500000); // half of the job
    WORK(300000);
}

CALLED void two_thirds(void) {
    WORK(1000);
    WORK(1000);
    WORK(1000);
    WORK(1000);
    WORK(1000);
    WORK(1000);
    WORK(1000);
    WORK(1000);
}

CALLED void one_third(void) {
    WORK(1000);
    WORK(1000);
    WORK(1000);
    WORK(1000);
}

static void run_pair(void *(*ends)(void *), void *(*other)(void *)) {
    pthread_t threads[2];
    pthread_create(&threads[0], NULL, ends, NULL);
    pthread_create(&threads[1], NULL, other, NULL);
    pthread_join(threads[0], NULL);
}

int main(int count, char **words) {
    if (count != 3) return 2;
    end = time(NULL) + strtol(words[2], NULL, 10);
    pthread_barrier_init(&barrier, NULL, 2);
    if (!strcmp(words[1], "lock")) run_pair(take_turns, take_turns);
    if (!strcmp(words[1], "helper")) run_pair(slow, fast);
    if (!strcmp(words[1], "in-step")) run_pair(set_pace, keep_step);
    if (!strcmp(words[1], "free")) run_pair(run_to_the_end, run_freely);
    if (!strcmp(words[1], "faults")) touch_new_pages();
    if (!strcmp(words[1], "batch")) run_in_phases();
    if (!strcmp(words[1], "thin"))
        for (; goes_on(); one_third()) two_thirds();
}
