/* Takes samples and hands them to the driver. Async-signal-safe.
 *
 * Every thread has a timer on its processor clock, which fires at each kernel tick that finds it running. The driver
 * adds a finer perf event for threads that stay busy, so the program holds no descriptor of ours. That event sees only
 * user mode, so the ticks then stand for the time in the kernel. */
#pragma once
#include "thread.h"

void start_sampler(struct thread *thread);
void stop_sampler(struct thread *thread);

/* Between these the thread's timer raises no signal, for calls that one would cut short. */
void hold_timer(struct thread *thread);
void release_timer(struct thread *thread);
/* The same for good, and for calls that we cannot see, at the price of the samples of time in the kernel. */
void keep_timer_to_user_mode(struct thread *thread);

/* Whether the driver may have heard of the thread, and so have given it a perf event. */
static inline bool has_reported(const struct thread *thread) {
    return thread->sampler.ticked_ns || thread->sampler.misses_ticks;
}

bool is_sample_signal(const siginfo_t *info);
/* On the thread's signal stack, with every signal blocked. */
void take_sample(struct thread *thread, const siginfo_t *info, const ucontext_t *context);

/* Samples the current call's time, which no processor clock saw. */
void sample_wait(struct thread *thread, enum wait_kind kind, int64_t waited_ns);

/* Tells the driver if the thread has run for long without a sample, as one does that a timer wakes between ticks. */
void check_for_missed_ticks(struct thread *thread);

/* Fills thread->walk for an interposed call. */
void walk_from_call(struct thread *thread, const struct registers *caller, enum walk_extent extent);
