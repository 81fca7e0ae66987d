/* The relatives of the calls in workloads.c, and waits that overlap other work. */
#include "harness.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/timerfd.h>
#include <threads.h>

/* A saturated lock. */
static void (*acquire)(void), (*release)(void);
static void contend(void) {
    for (;; progress()) {
        WORK(PLAIN(0.5))
        acquire();
        WORK(TUNED(1.0)) // target: rwlock spinlock timedlock c11
        release();
    }
}
static void contend_with(void (*take)(void), void (*give)(void)) {
    acquire = take, release = give;
    threads_apart(contend, contend);
}

static pthread_rwlock_t shared_lock = PTHREAD_RWLOCK_INITIALIZER;
static void take_rwlock(void) { pthread_rwlock_wrlock(&shared_lock); }
static void give_rwlock(void) { pthread_rwlock_unlock(&shared_lock); }
static void rwlock(void) { contend_with(take_rwlock, give_rwlock); }

static pthread_spinlock_t spin;
static void take_spinlock(void) { pthread_spin_lock(&spin); }
static void give_spinlock(void) { pthread_spin_unlock(&spin); }
static void spinlock(void) { pthread_spin_init(&spin, 0), contend_with(take_spinlock, give_spinlock); }

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static void take_timed(void) { while (pthread_mutex_clocklock(&mutex, CLOCK_MONOTONIC, &(struct timespec){now() + 2, 0})) {} }
static void give_timed(void) { pthread_mutex_unlock(&mutex); }
static void timedlock(void) { contend_with(take_timed, give_timed); }

static mtx_t c11_mutex;
static void take_c11(void) { mtx_lock(&c11_mutex); }
static void give_c11(void) { mtx_unlock(&c11_mutex); }
static void c11(void) { mtx_init(&c11_mutex, mtx_plain), contend_with(take_c11, give_c11); }

/* Two threads that meet after each round; the slower one pays up to 30 %. */
static void (*tell)(int to), (*hear)(int me);
static void slower(void) {
    for (;; tell(1), hear(0), progress()) {
        WORK(TUNED(1.0)) // target: poll select messages stdio atomics
    }
}
static void faster(void) {
    for (;; tell(0), hear(1)) {
        WORK(PLAIN(0.7))
    }
}
static void meet_with(void (*send_word)(int), void (*await_word)(int)) {
    tell = send_word, hear = await_word;
    threads_apart(slower, faster);
}

static int ends[2];
static void tell_event(int to) { eventfd_write(ends[to], 1); }
static void hear_poll(int me) {
    for (eventfd_t value; eventfd_read(ends[me], &value);) poll(&(struct pollfd){.fd = ends[me], .events = POLLIN}, 1, 1000);
}
static void hear_select(int me) {
    fd_set set;
    for (eventfd_t value; eventfd_read(ends[me], &value); select(ends[me] + 1, &set, NULL, NULL, NULL)) {
        FD_ZERO(&set);
        FD_SET(ends[me], &set);
    }
}
static void make_events(void) { for (int i = 0; i < 2; i++) ends[i] = eventfd(0, EFD_NONBLOCK | EFD_SEMAPHORE); }
static void polls(void) { make_events(), meet_with(tell_event, hear_poll); }
static void selects(void) { make_events(), meet_with(tell_event, hear_select); }

static char word;
static struct msghdr message = {.msg_iov = &(struct iovec){&word, 1}, .msg_iovlen = 1};
static void tell_message(int to) { sendmsg(ends[!to], &message, 0); }
static void hear_message(int me) { recvmsg(ends[me], &message, 0); }
static void messages(void) { socketpair(AF_UNIX, SOCK_DGRAM, 0, ends), meet_with(tell_message, hear_message); }

static FILE *in[2], *out[2];
static void tell_stream(int to) { fprintf(out[to], "x\n"); }
static void hear_stream(int me) { while (getc(in[me]) != '\n') {} }
static void stdio(void) {
    for (int i = 0; i < 2; i++) {
        require(pipe(ends) == 0, "pipe");
        in[i] = fdopen(ends[0], "r"), out[i] = fdopen(ends[1], "w");
        setlinebuf(out[i]);
    }
    meet_with(tell_stream, hear_stream);
}

static atomic_long told[2];
static void tell_atomic(int to) { told[to]++; }
static void hear_atomic(int me) {
#if defined(__x86_64__)
    while (!told[me]) __builtin_ia32_pause();
#else
    while (!told[me]) __asm__ volatile("yield");
#endif
    told[me]--;
}
static void atomics(void) { meet_with(tell_atomic, hear_atomic); }

/* The line runs while a slower device works, and so is worth nothing. */
static void overlapped_loop(void) {
    uint64_t answer;
    for (int device = timerfd_create(CLOCK_MONOTONIC, 0);; progress()) {
        timerfd_settime(device, 0, &(struct itimerspec){.it_value.tv_nsec = PLAIN(1.5) * 1000}, NULL);
        WORK(TUNED(0.8)) // target: overlapped
        require(read(device, &answer, sizeof answer) > 0, "read");
    }
}
static void overlapped(void) { thread(overlapped_loop); }

/* The line waits for a condition that nobody signals. */
static void timeout_loop(void) {
    pthread_cond_t never = PTHREAD_COND_INITIALIZER;
    for (pthread_mutex_lock(&mutex);; progress()) {
        double due = now() + TUNED(1.0) * 1e-6;
        pthread_cond_clockwait(&never, &mutex, CLOCK_MONOTONIC, &(struct timespec){due, (due - (long)due) * 1e9}); // target: timeout
        WORK(PLAIN(1.0))
    }
}
static void timeout(void) { thread(timeout_loop); }

/* The line writes through to the disk. */
static void fsync_loop(void) {
    int file = open("/var/tmp", O_TMPFILE | O_WRONLY, 0600);
    for (;; progress()) {
        for (int n = 4 - shared->percent_removed / 25; n > 0; n--) require(pwrite(file, "x", 1, 0) == 1 && fdatasync(file) == 0, "write"); // target: fsync
        WORK(PLAIN(0.5))
    }
}
static void fsyncs(void) { thread(fsync_loop); }

int main(int argc, char **argv) {
    static const struct workload all[] = {
        {"rwlock", rwlock}, {"spinlock", spinlock}, {"timedlock", timedlock}, {"c11", c11}, {"poll", polls},
        {"select", selects}, {"messages", messages}, {"stdio", stdio}, {"atomics", atomics},
        {"overlapped", overlapped}, {"timeout", timeout}, {"fsync", fsyncs}, {NULL, NULL},
    };
    return run_workload(argc, argv, all);
}
