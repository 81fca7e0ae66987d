/* Programs whose lines wait. The tests find a line by the comment that ends it. */
#include "case.h"

#include <netdb.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/sem.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>

static void *answer(void *ends) {
    for (char byte; read(((int *)ends)[0], &byte, 1) == 1;)
        compute(1000), EXPECT(write(((int *)ends)[3], &byte, 1) == 1);
    return NULL;
}

static struct timespec in_2_ms(clockid_t clock) {
    int64_t due = nanos_on(clock) + 2000000;
    return (struct timespec){due / 1000000000, due % 1000000000};
}

CASE(waits_in_every_way) {
    int ends[4], timer = timerfd_create(CLOCK_MONOTONIC, 0), epoll = epoll_create1(0);
    struct itimerspec soon = {.it_value.tv_nsec = 2000000};
    struct epoll_event event = {.events = EPOLLIN, .data.ptr = &soon};
    EXPECT(pipe(ends) == 0 && pipe(ends + 2) == 0 && epoll_ctl(epoll, EPOLL_CTL_ADD, timer, &event) == 0);
    spawn(answer, ends);
    pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_cond_t never = PTHREAD_COND_INITIALIZER;
    pthread_mutex_lock(&lock);
    for (uint64_t word = 0; step(500);) {
        usleep(2000); // sleeps
        timerfd_settime(timer, 0, &soon, NULL);
        EXPECT(read(timer, &word, sizeof word) > 0); // reads a device
        timerfd_settime(timer, 0, &soon, NULL);
        EXPECT(epoll_wait(epoll, &event, 1, -1) == 1);                              // selects a device
        EXPECT(poll(&(struct pollfd){.fd = ends[2], .events = POLLIN}, 1, 2) == 0); // times out
        struct timespec deadline = in_2_ms(CLOCK_REALTIME);
        pthread_cond_timedwait(&never, &lock, &deadline); // misses a deadline
        EXPECT(write(ends[1], &word, 1) == 1);
        EXPECT(read(ends[2], &word, 1) == 1); // waits for a peer
    }
}

static void *rest(void *result) { return pause(), result; }

CASE(times_out_in_rarer_ways) {
    int epoll = epoll_create1(0), set = semget(IPC_PRIVATE, 1, 0600);
    struct timespec span = {.tv_nsec = 2000000}, due;
    struct epoll_event event;
    static fd_mask many[64];
    for (pthread_t other = spawn(rest, NULL); step(100);) {
        epoll_pwait2(epoll, &event, 1, &span, NULL);                          // in epoll_pwait2
        semtimedop(set, &(struct sembuf){.sem_op = -1}, 1, &span);            // in semtimedop
        syscall(SYS_nanosleep, &span, NULL);                                  // in a raw sleep
        select(2048, (fd_set *)many, NULL, NULL, &(struct timeval){0, 2000}); // in a wide select
        due = in_2_ms(CLOCK_MONOTONIC);
        pthread_clockjoin_np(other, NULL, CLOCK_MONOTONIC, &due); // in a join
    }
    semctl(set, 0, IPC_RMID);
}

CASE(passes_seven_arguments) {
    struct sockaddr_in own = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    for (char name[32]; step(300); EXPECT(strcmp(name, "127.0.0.1") == 0))
        EXPECT(getnameinfo((struct sockaddr *)&own, sizeof own, name, sizeof name, NULL, 0, NI_NUMERICHOST) == 0);
}

CASE(works_in_the_kernel_and_in_libc) {
    static char text[1 << 16];
    for (int random = open("/dev/urandom", O_RDONLY); step(1);) {
        EXPECT(read(random, text, sizeof text) > 0);                                 // in the kernel
        for (int i = 0; i < 500; i++) snprintf(text, sizeof text, "%.20e", i / 7.0); // in libc
    }
}

static void *watch_own_clock(void *result) {
    int64_t wall = nanos_on(CLOCK_MONOTONIC), before = 0;
    for (int64_t now; step(100); before = now) EXPECT((now = nanos_on(CLOCK_THREAD_CPUTIME_ID)) >= before);
    printf("%ld %ld\n", (long)before, (long)(nanos_on(CLOCK_MONOTONIC) - wall));
    return result;
}

CASE(reads_its_processor_clock) {
    pthread_t other = spawn(watch_own_clock, NULL);
    while (step(1)) compute(1000); // holds up the other thread
    pthread_join(other, NULL);
}

struct runtime {
    void (*progress)(const char *), (*begin)(const char *), (*end)(const char *);
};

CASE(times_requests) {
    const struct runtime *(*find)(void) = dlsym(RTLD_DEFAULT, "rocprofsys_causal_runtime_v1");
    const struct runtime *runtime = find();
    _Atomic size_t *(*counter)(int, const char *) = dlsym(RTLD_DEFAULT, "_coz_get_counter");
    runtime->end("paired");
    for (_Atomic size_t *begins = counter(2, "counted"), *ends = counter(3, "counted"); step(500);) {
        runtime->begin("paired"), ++*begins;
        usleep(3000);
        runtime->end("paired"), ++*ends;
    }
}

CASE(lingers) {
    keep_stepping(NULL);
    compute(500000);
}
