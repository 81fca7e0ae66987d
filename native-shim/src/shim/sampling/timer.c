/* The timer is always due, so the kernel's tick sets its pace, and the clocks that count ticks tell what a signal
 * stands for. */
#include "sampling/timer.h"

#include "platform/connection.h"

#include <errno.h>
#include <fcntl.h>

/* The calling thread's clocks that advance by whole ticks: all of them, and those in user mode. The kernel encodes
 * them as ~tid << 3 | per-thread flag | which, with tid 0 for the caller. */
enum { TICKED_CLOCK = -4, TICKED_IN_USER_CLOCK = -3 };
enum { TIMER_MARK = 0x63617573, SUMMONS_MARK };

static _Atomic bool has_unguarded_io_uring;
/* In a process that was attached to, the id of each timer plus one. Whoever takes it out deletes the timer. */
static _Atomic int listed[1 << 15];
static _Atomic long listed_by;

int64_t tick_ns(void) {
    static int64_t known_ns;
    struct timespec tick = {0};
    if (!known_ns) KERNEL(SYS_clock_getres, CLOCK_MONOTONIC_COARSE, &tick);
    return known_ns ? known_ns : (known_ns = max_of(nanos_of(&tick), MILLISECOND));
}

/* Due at once and always, so that even a thread far shorter than a tick has its fair chance of a sample. */
static long set_timer(int id, int flags) {
    struct itimerspec every_tick = {.it_interval.tv_nsec = MICROSECOND, .it_value.tv_nsec = MICROSECOND};
    return KERNEL(SYS_timer_settime, id, flags, &every_tick, NULL);
}

static bool replace_listed(int id, int old, int fresh) {
    enum { REACH = 256 };
    for (unsigned i = 0; i < REACH; i++) {
        int expected = old;
        if (atomic_compare_exchange_strong(&listed[((unsigned)id + i) % COUNT_OF(listed)], &expected, fresh))
            return true;
    }
    return false;
}

static void destroy(int id) {
    KERNEL(SYS_timer_delete, id);
    close_signal_source();
}

void delete_timer(int id) {
    if (!was_loaded_late || replace_listed(id, id + 1, 0)) destroy(id);
}

/* A child inherits the list, and none of the timers. */
void delete_all_timers(void) {
    long pid = KERNEL(SYS_getpid);
    bool are_own = atomic_exchange(&listed_by, pid) == pid;
    for (size_t i = 0; i < COUNT_OF(listed); i++) {
        int entry = LOAD(listed[i]) ? atomic_exchange(&listed[i], 0) : 0;
        if (entry && are_own) destroy(entry - 1);
    }
    if (!are_own) forget_signal_sources();
}

/* Returns its id, or a negative errno value. */
static int create_timer(clockid_t clock, int tid, int mark) {
    struct sigevent event = {
        .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SAMPLE_SIGNAL, .sigev_value.sival_int = mark};
    event._sigev_un._tid = tid;
    int id = -1;
    if (!open_signal_source()) return -ENOTCONN;
    long result = KERNEL(SYS_timer_create, clock, &event, &id);
    if (result != 0) {
        close_signal_source();
        return (int)result;
    }
    if (set_timer(id, 0) == 0 && (!was_loaded_late || replace_listed(id, 0, id + 1))) return id;
    destroy(id);
    return -EAGAIN;
}

/* It counts only user mode, so that it never cuts a wait short. */
void summon_thread(int tid) {
    clockid_t clock = (clockid_t)(~(unsigned)tid << 3 | (TICKED_IN_USER_CLOCK & 7));
    int id = create_timer(clock, tid, SUMMONS_MARK);
    /* The thread may have ended since it was listed. */
    if (id < 0 && id != -EINVAL) ADD(shared->counters.unsampled_threads, 1);
}

bool is_summons(const siginfo_t *info) { return info->si_code == SI_TIMER && info->si_value.sival_int == SUMMONS_MARK; }

void start_timer(struct timer *timer) {
    timer->tid = (int)KERNEL(SYS_gettid);
    timer->is_user_only = LOAD(has_unguarded_io_uring);
    clockid_t clock = timer->is_user_only ? TICKED_IN_USER_CLOCK : CLOCK_THREAD_CPUTIME_ID;
    timer->id = (int)max_of(-1, create_timer(clock, timer->tid, TIMER_MARK));
    if (timer->id < 0) ADD(shared->counters.unsampled_threads, 1);
}

void stop_timer(struct timer *timer) {
    /* After a fork that bypassed libc, the number may be that of a timer of the program's. */
    if (timer->id >= 0 && timer->tid == KERNEL(SYS_gettid)) delete_timer(timer->id);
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
    set_timer(timer->id, clock_ns(TICKED_CLOCK) > timer->ticked_ns ? TIMER_ABSTIME : 0);
}

bool is_timer_signal(const siginfo_t *info) {
    return is_summons(info) || (info->si_code == SI_TIMER && info->si_value.sival_int == TIMER_MARK);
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
