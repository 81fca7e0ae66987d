/* A thread's timer on its own processor clock, which fires at each kernel tick that finds the thread running. It needs
 * no permission and no descriptor. Its signal waits until a system call returns, except in io_uring and on old kernels,
 * where it would cut the call short; the timer is held there. Async-signal-safe. */
#pragma once
#include "platform/kernel.h"

#include <signal.h>

struct timer {
    int id; /* -1: none */
    int tid;
    bool is_held, is_user_only;
    int64_t ticked_ns, ticked_in_user_ns; /* the thread's clocks at its last signal */
};

/* Of processor time, in whole ticks. */
struct ticks {
    int64_t all_ns, user_ns;
};

int64_t tick_ns(void);
void start_timer(struct timer *timer);
void stop_timer(struct timer *timer);
void hold_timer(struct timer *timer);
void release_timer(struct timer *timer);
bool is_timer_signal(const siginfo_t *info);
/* A summons is a timer that signals another thread once that runs, so that it can start its own. */
void summon_thread(int tid);
bool is_summons(const siginfo_t *info);
void delete_timer(int id);
/* Of every thread, in a process that was attached to. */
void delete_all_timers(void);
/* Those since the last call. */
struct ticks take_ticks(struct timer *timer);

/* Says that the program enters an io_uring by its own instructions, where no wrapper can hold the timer. Timers then
 * count only user mode, at the price of the samples of time in the kernel. */
void note_unguarded_io_uring(struct timer *timer);
bool is_io_uring(unsigned descriptor);
static inline bool is_io_uring_wait(long fewest_completions, long flags) {
    enum { GET_EVENTS = 1 };
    return (unsigned)fewest_completions && (flags & GET_EVENTS);
}
/* A sample may be the first to show such a ring. */
void watch_for_io_uring(struct timer *timer, const ucontext_t *sample);
