/* Programs for --self-check, each with one function, `target`, that can really be made faster.
 *
 *     self-check-workload NAME PERCENT SECONDS
 *
 * With PERCENT above 0, every other slice of time really shortens `target` by that much. */
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* glibc 2.34 moved these into libc under a new version; the old one loads everywhere. */
#if defined(__x86_64__)
#define OLDEST(name) __asm__(".symver " #name ", " #name "@GLIBC_2.2.5")
#else
#define OLDEST(name) __asm__(".symver " #name ", " #name "@GLIBC_2.17")
#endif
OLDEST(dlsym);
OLDEST(pthread_create);
OLDEST(pthread_barrier_init);
OLDEST(pthread_barrier_wait);

enum { STEPS_PER_UNIT = 15000, SLICE_NS = 100000000 };

static pthread_barrier_t gate;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic int percent_removed;
static _Atomic size_t unused_counter, *visits[2] = {&unused_counter, &unused_counter};

static inline __attribute__((always_inline)) void compute(long steps) {
    for (uint64_t x = 1; steps > 0; steps--) {
        x = x * 2862933555777941757U + 3;
        __asm__ volatile("" : "+r"(x));
    }
}

__attribute__((noinline)) void target(long units) { compute(units * STEPS_PER_UNIT * (100 - percent_removed) / 100); }
__attribute__((noinline)) void other(long units) { compute(units * STEPS_PER_UNIT); }
static void visit(void) { ++*visits[percent_removed > 0]; }

static void serial(void) { target(60), other(40), visit(); }
static void slower(void) { target(100), pthread_barrier_wait(&gate), visit(); }
static void faster(void) { other(70), pthread_barrier_wait(&gate); }
static void with_slack(void) { target(70), pthread_barrier_wait(&gate), visit(); }
static void without_slack(void) { other(100), pthread_barrier_wait(&gate); }
static void locked(void) { other(40), pthread_mutex_lock(&lock), target(100), pthread_mutex_unlock(&lock), visit(); }

static const struct workload {
    const char *name;
    void (*threads[2])(void);
} WORKLOADS[] = {{"serial", {serial}},
                 {"barrier", {slower, faster}},
                 {"slack", {with_slack, without_slack}},
                 {"lock", {locked, locked}}};

/* Threads that meet would otherwise be put on one processor now and then. */
static void take_own_processor(void) {
    static _Atomic int next;
    cpu_set_t allowed, one;
    CPU_ZERO(&one);
    sched_getaffinity(0, sizeof allowed, &allowed);
    for (int cpu = CPU_SETSIZE - 1, skipped = next++ % CPU_COUNT(&allowed); cpu >= 0; cpu--)
        if (CPU_ISSET(cpu, &allowed) && skipped-- == 0) CPU_SET(cpu, &one);
    sched_setaffinity(0, sizeof one, &one);
}

static void *repeat(void *round) {
    take_own_processor();
    for (;;) ((void (*)(void))round)();
    return NULL;
}

int main(int argc, char **argv) {
    const struct workload *workload = WORKLOADS, *end = WORKLOADS + sizeof WORKLOADS / sizeof *WORKLOADS;
    while (argc == 4 && workload < end && strcmp(workload->name, argv[1]) != 0) workload++;
    if (argc != 4 || workload == end) return 2;
    _Atomic size_t *(*counter)(int, const char *) = dlsym(RTLD_DEFAULT, "_coz_get_counter");
    if (counter && counter(1, "plain")) visits[0] = counter(1, "plain"), visits[1] = counter(1, "shortened");
    pthread_barrier_init(&gate, NULL, 2);
    pthread_t thread;
    for (int i = 0; i < 2 && workload->threads[i]; i++)
        pthread_create(&thread, NULL, repeat, (void *)workload->threads[i]);
    int percent = (int)strtod(argv[2], NULL);
    for (int slices = 2 * (int)(strtod(argv[3], NULL) * 1e9 / SLICE_NS / 2); slices > 0; slices--) {
        percent_removed = slices % 2 * percent;
        nanosleep(&(struct timespec){.tv_nsec = SLICE_NS}, NULL);
    }
    return 0;
}
