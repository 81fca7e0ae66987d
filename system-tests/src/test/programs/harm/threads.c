/* Programs that make many threads, end them early, or lock in awkward places. */
#include "case.h"

#include <semaphore.h>
#include <sys/resource.h>
#include <threads.h>

static pthread_mutex_t lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static pthread_cond_t never = PTHREAD_COND_INITIALIZER;

static void unlock(void *mutex) { EXPECT(pthread_mutex_unlock(mutex) == 0); }

static void *wait_for_ever(void *semaphore) {
    if (semaphore) sem_wait(semaphore);
    EXPECT(pthread_mutex_lock(&lock) == 0 && pthread_mutex_lock(&lock) == EDEADLK);
    pthread_cleanup_push(unlock, &lock);
    for (;;) pthread_cond_wait(&never, &lock);
    pthread_cleanup_pop(0);
}

CASE(cancels_blocked_threads) {
    sem_t empty;
    sem_init(&empty, 0, 0);
    for (int round = 0; step(200); round++) {
        void *result;
        pthread_t thread = spawn(wait_for_ever, round % 2 ? &empty : NULL);
        compute(round % 5 * 100L);
        EXPECT(pthread_cancel(thread) == 0 && pthread_join(thread, &result) == 0 && result == PTHREAD_CANCELED);
    }
}

static int brief(void *result) {
    step(200);
    return (int)(intptr_t)result;
}

static int count_lines(const char *path) {
    int lines = 0;
    FILE *file = fopen(path, "r");
    for (int c; file && (c = fgetc(file)) != EOF;) lines += c == '\n';
    if (file) fclose(file);
    return lines;
}

CASE(churns_c11_threads) {
    int mappings = count_lines("/proc/self/maps"), result;
    for (thrd_t thread; step(10);) {
        EXPECT(thrd_create(&thread, brief, (void *)-7) == thrd_success);
        EXPECT(thrd_join(thread, &result) == thrd_success && result == -7);
    }
    EXPECT(count_lines("/proc/self/maps") < mappings + 20 && count_lines("/proc/self/timers") < 20);
}

static void *wait_twice(void *barrier) {
    pthread_barrier_wait(barrier);
    pthread_barrier_wait(barrier);
    return NULL;
}

CASE(runs_5000_threads_with_no_descriptors_or_lockable_memory) {
    enum { THREADS = 5000 };
    static pthread_t threads[THREADS];
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){3, 3});
    setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){0, 0});
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, THREADS + 1);
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, PTHREAD_STACK_MIN);
    for (int i = 0; i < THREADS; i++) EXPECT(pthread_create(&threads[i], &small, wait_twice, &barrier) == 0);
    pthread_barrier_wait(&barrier);
    keep_stepping(NULL);
    pthread_barrier_wait(&barrier);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
}

CASE(has_no_room_for_timers) {
    setrlimit(RLIMIT_SIGPENDING, &(struct rlimit){0, 0});
    pthread_t other = spawn(keep_stepping, NULL);
    keep_stepping(NULL);
    pthread_join(other, NULL);
}

static void *keep_errno(void *result) {
    for (errno = EDOM; step(100); pthread_mutex_unlock(&lock)) {
        pthread_mutex_lock(&lock);
        compute(100);
        EXPECT(*(volatile int *)&errno == EDOM);
    }
    return result;
}

CASE(keeps_errno) {
    pthread_t other = spawn(keep_errno, NULL);
    keep_errno(NULL);
    pthread_join(other, NULL);
}

static void *allocate(void *result) {
    for (size_t size = 1; step(5); size = size * 7 % 200003) {
        for (int i = 0; i < 200; i++) {
            char *volatile block = calloc(1, size + i);
            EXPECT(block && block[size - 1] == 0);
            free(block);
        }
    }
    return result;
}

CASE(allocates) {
    pthread_t other = spawn(allocate, NULL);
    allocate(NULL);
    pthread_join(other, NULL);
}

CASE(makes_too_many_points) {
    size_t *(*counter)(int, const char *) = dlsym(RTLD_DEFAULT, "_coz_get_counter");
    char name[32];
    for (int i = 0; i < 3000; i++) snprintf(name, sizeof name, "point %d", i), counter(1, name);
    keep_stepping(NULL);
}
