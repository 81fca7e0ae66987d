/* The timer is always due, so the kernel's tick sets its pace, and the clocks that count ticks tell what a signal
 * stands for. */
#include "sampling/timer.h"

#include "protocol/plan.h"

#include <fcntl.h>

/* The calling thread's clocks that advance by whole ticks: all of them, and those in user mode. The kernel encodes
 * them as ~tid << 3 | per-thread flag | which, with tid 0 for the caller. */
enum { TICKED_CLOCK = -4, TICKED_IN_USER_CLOCK = -3 };
enum { TIMER_MARK = 0x63617573 };

static _Atomic bool has_unguarded_io_uring;

int64_t tick_ns(void) {
    static int64_t known_ns;
    struct timespec tick = {0};
    if (!known_ns) KERNEL(SYS_clock_getres, CLOCK_MONOTONIC_COARSE, &tick);
    return known_ns ? known_ns : (known_ns = max_of(nanos_of(&tick), MILLISECOND));
}

/* Due at once and always, so that even a thread far shorter than a tick has its fair chance of a sample. */
static long set_timer(const struct timer *timer, int flags) {
    struct itimerspec every_tick = {.it_interval.tv_nsec = MICROSECOND, .it_value.tv_nsec = MICROSECOND};
    return KERNEL(SYS_timer_settime, timer->id, flags, &every_tick, NULL);
}

void start_timer(struct timer *timer) {
    struct sigevent event = {
        .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SAMPLE_SIGNAL, .sigev_value.sival_int = TIMER_MARK};
    event._sigev_un._tid = timer->tid = (int)KERNEL(SYS_gettid);
    timer->is_user_only = LOAD(has_unguarded_io_uring);
    clockid_t clock = timer->is_user_only ? TICKED_IN_USER_CLOCK : CLOCK_THREAD_CPUTIME_ID;
    if (KERNEL(SYS_timer_create, clock, &event, &timer->id) != 0) timer->id = -1;
    if (set_timer(timer, 0) != 0) ADD(shared->counters.unsampled_threads, 1);
}

void stop_timer(struct timer *timer) {
    /* After a fork that bypassed libc, the number may be that of a timer of the program's. */
    if (timer->id >= 0 && timer->tid == KERNEL(SYS_gettid)) KERNEL(SYS_timer_delete, timer->id);
    timer->id = -1;
}

void hold_timer(struct timer *timer) {
    if (timer->is_held || timer->is_user_only) return;
    timer->is_held = true;
    KERNEL(SYS_timer_settime, timer->id, 0, &(struct itimerspec){0}, NULL);
}

/* A time that is past fires at once, so the ticks that the call took are sampled while it is still on the stack. */
void release_timer(struct timer *timer) {
    if (!timer->is_held) return;
    timer->is_held = false;
    set_timer(timer, clock_ns(TICKED_CLOCK) > timer->ticked_ns ? TIMER_ABSTIME : 0);
}

bool is_timer_signal(const siginfo_t *info) {
    return info->si_code == SI_TIMER && info->si_value.sival_int == TIMER_MARK;
}

struct ticks take_ticks(struct timer *timer) {
    struct ticks ticks = {clock_ns(TICKED_CLOCK) - timer->ticked_ns,
                          clock_ns(TICKED_IN_USER_CLOCK) - timer->ticked_in_user_ns};
    timer->ticked_ns += ticks.all_ns;
    timer->ticked_in_user_ns += ticks.user_ns;
    if (timer->is_user_only) ticks.all_ns = ticks.user_ns; /* nothing tells where the rest was spent */
    return ticks;
}

void note_unguarded_io_uring(struct timer *timer) {
    STORE(has_unguarded_io_uring, true);
    if (timer->is_user_only) return;
    stop_timer(timer);
    start_timer(timer);
}

bool is_io_uring(unsigned descriptor) {
    char path[32] = "/proc/self/fd/", target[32] = "";
    size_t end = sizeof "/proc/self/fd/" - 1;
    for (unsigned rest = descriptor; rest > 9; rest /= 10) end++;
    do path[end--] = (char)('0' + descriptor % 10);
    while (descriptor /= 10);
    KERNEL(SYS_readlinkat, AT_FDCWD, path, target, sizeof target - 1);
    return same_text(target, "anon_inode:[io_uring]");
}

void watch_for_io_uring(struct timer *timer, const ucontext_t *sample) {
    long arguments[4];
    if (LOAD(has_unguarded_io_uring) ||
        (arguments_of_last_call(sample, arguments) && is_io_uring_wait(arguments[2], arguments[3]) &&
         (unsigned)arguments[3] <= UINT8_MAX && is_io_uring(arguments[0])))
        note_unguarded_io_uring(timer);
}
