/* Takes samples, credits them, and puts them into the ring that the driver reads. Async-signal-safe.
 *
 * Every thread has a timer. The driver adds a finer perf event for threads that stay busy, so the program holds no
 * descriptor of ours. That event sees only user mode, so the timer's ticks then stand for the time in the kernel. */
#pragma once
#include "delay/books.h"
#include "sampling/timer.h"

struct sampler {
    struct timer timer;
    int64_t user_ns_since_perf;
    int64_t resumed_cpu_ns; /* when the last handler finished pausing; 0 if it did not pause */
    int64_t unreported_wait_ns;
    int64_t seen_cpu_ns;                          /* the thread's processor time around its last signal */
    int64_t paced_ns, paced_cpu_ns, paced_blocks; /* when its rate of blocking was last measured */
    int64_t perf_done_ns;                         /* when the last handler of a perf event ended */
    int64_t page_faults;                          /* at the last tick in the kernel */
    bool ticked_in_kernel;                        /* the last tick did */
    bool blocks_often, misses_ticks, works_in_scope;
    bool carries_tasks; /* of a runtime, which go from thread to thread: its rate of blocking is that of its work */
    int introductions;
    uint64_t random;
};

struct walk;

/* NULL unless the thread is being profiled; it then has its books and its unwinder too. */
extern THREAD_LOCAL struct sampler *this_sampler;

void start_sampler(struct sampler *sampler);

/* Whether the driver may have heard of the thread, and so have given it a perf event. */
static inline bool has_reported(const struct sampler *sampler) {
    return sampler->timer.ticked_ns || sampler->misses_ticks;
}

/* On the thread's signal stack, with every signal blocked. */
void take_sample(struct sampler *sampler, bool from_perf, const ucontext_t *context);
/* Samples the current call's time, which no processor clock saw. */
void sample_wait(struct sampler *sampler, enum wait_kind kind, int64_t waited_ns);
/* Has the driver look up those frames that it does not know, for code that runs too briefly to be sampled. */
void introduce_frames(struct sampler *sampler, const struct walk *walk);
/* Tells the driver if the thread has run for long without a sample, as one does that a timer wakes between ticks. */
void check_for_missed_ticks(struct sampler *sampler);
