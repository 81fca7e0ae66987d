/* Takes samples and hands them to the driver. Async-signal-safe.
 *
 * Every thread has a timer on its processor clock, which fires at each kernel tick that finds it running. The driver
 * adds a finer perf event for threads that stay busy, so the program holds no descriptor of ours. That event sees only
 * user mode, so the ticks then stand for the time in the kernel. */
#pragma once
#include "thread.h"

void start_sampler(struct thread *thread);
void stop_sampler(struct thread *thread);

bool is_sample_signal(const siginfo_t *info);
/* On the thread's signal stack, with every signal blocked. */
void take_sample(struct thread *thread, const siginfo_t *info, const ucontext_t *context);

/* Samples the current call's time, which no processor clock saw. */
void sample_wait(struct thread *thread, enum wait_kind kind, int64_t waited_ns);

/* Tells the driver if the thread has run for long without a sample, as one does that a timer wakes between ticks. */
void check_for_missed_ticks(struct thread *thread);

/* Fills thread->walk for an interposed call. */
void walk_from_call(struct thread *thread, const struct registers *caller, enum walk_extent extent);
