/* service CASE: a program that is started without the profiler, and checks itself until the file "stop" appears. It
 * makes the file "ready" first, and prints "unharmed" last. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <rocprofiler-systems/causal.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/wait.h>
#include <unistd.h>

#define WORK(n)                                                                                                        \
    for (long left = (n), x = 3; left > 0; left--) __asm__ volatile("" : "=r"(x) : "0"(x * x))
#define CHECK(condition)                                                                                               \
    if (!(condition)) exit((fprintf(stderr, "harmed at line %d\n", __LINE__), 1))

static int exists(const char *name) { return access(name, F_OK) == 0; }

__attribute__((noinline)) void step(void) {
    WORK(300000); // step
}

static void steps(void) {
    while (!exists("stop")) step();
}

static void marked(void) {
    for (; !exists("stop"); step()) ROCPROFSYS_CAUSAL_PROGRESS_NAMED("own mark")
}

/* Never in libc for long, and with values in errno and in the vector registers all the time. */
__attribute__((target_clones("avx2", "default"))) static void computing(void) {
    typedef long vector __attribute__((vector_size(32)));
    enum { ROUNDS = 20000000 };
    while (!exists("stop")) {
        volatile vector given = {1, 2, 3, 4};
        volatile long rounds = ROUNDS;
        vector sum = {0}, each = given;
        *(volatile int *)&errno = EDOM;
        for (long i = 0; i < rounds; i++) sum += each;
        CHECK(*(volatile int *)&errno == EDOM && sum[0] == ROUNDS && sum[3] == 4L * ROUNDS);
    }
}

static void allocating(void) {
    static char *held[4096];
    for (unsigned i = 0; i % 65536 || !exists("stop"); i++) {
        char **slot = &held[i * 2654435761U % 4096];
        CHECK(!*slot || **slot == 'x');
        free(*slot);
        *slot = memset(malloc(1 + i % 3000), 'x', 1);
        if (i % 65536 == 0) usleep(1);
    }
}

static void wait_once(int kind, int epoll) {
    struct timespec length = {.tv_nsec = 300000000};
    sigset_t none, wanted, mask;
    sigemptyset(&none);
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGUSR1);
    sigprocmask(SIG_BLOCK, &wanted, NULL);
    if (kind == 0) CHECK(epoll_wait(epoll, &(struct epoll_event){0}, 1, 300) == 0);
    if (kind == 1) CHECK(nanosleep(&length, NULL) == 0);
    if (kind == 2) CHECK(poll(NULL, 0, 300) == 0);
    if (kind == 3) CHECK(ppoll(NULL, 0, &length, &none) == 0);
    if (kind == 4) CHECK(sigtimedwait(&wanted, NULL, &length) < 0 && errno == EAGAIN);
    if (kind == 5) CHECK(epoll_pwait(epoll, &(struct epoll_event){0}, 1, 300, &none) == 0);
    sigprocmask(SIG_BLOCK, NULL, &mask);
    CHECK(sigismember(&mask, SIGUSR1) && !sigismember(&mask, SIGUSR2));
}

static void await_children(void) {
    for (int status; wait(&status) > 0;) CHECK(status == 0);
    CHECK(errno == ECHILD);
}

/* One process for each kind of wait. */
static void waiting(void) {
    for (int kind = 0; kind < 6; kind++) {
        if (fork()) continue;
        for (int epoll = epoll_create1(0); !exists("stop");) wait_once(kind, epoll);
        _exit(0);
    }
    await_children();
}

static void *old_thread(void *unused) {
    while (!exists("stop")) WORK(300000); // old thread
    return unused;
}

static void *new_thread(void *unused) {
    while (!exists("stop")) WORK(300001); // new thread
    return unused;
}

static void executed(void) {
    while (!exists("stop")) WORK(300002); // executed
}

static void family(void) {
    pthread_t threads[2];
    pthread_create(&threads[0], NULL, old_thread, NULL);
    while (!exists("grow")) usleep(10000);
    pthread_create(&threads[1], NULL, new_thread, NULL);
    if (!fork()) _exit(execl("/proc/self/exe", "service", "executed", NULL));
    if (!fork()) {
        while (!exists("stop")) WORK(300003); // forked
        _exit(0);
    }
    await_children();
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*run)(void);
    } CASES[] = {{"steps", steps},     {"marked", marked}, {"computing", computing}, {"allocating", allocating},
                 {"waiting", waiting}, {"family", family}, {"executed", executed}};
    void *volatile imported = (void *)usleep;
    close(creat("ready", 0644));
    for (size_t i = 0; argc > 1 && i < sizeof CASES / sizeof *CASES; i++)
        if (!strcmp(argv[1], CASES[i].name)) CASES[i].run();
    void *now; /* the compiler would take an import for a constant */
    __asm__ volatile("mov usleep@GOTPCREL(%%rip), %0" : "=r"(now));
    CHECK(now == imported);
    puts("unharmed");
}
