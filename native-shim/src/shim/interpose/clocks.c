/* A pause spins, which must not show on the program's processor clocks as work done. */
#include "delay/stretches.h"
#include "loader/symbols.h"
#include "sampling/sampler.h"

/* What pthread_getcpuclockid gives. */
static clockid_t cpu_clock_of(int tid) { return (clockid_t)(~(unsigned)tid << 3 | 6); }

/* A sample may pause the thread between the two readings; the clock must not go back even then. */
static int64_t thread_work_ns(struct books *books) {
    int64_t spun, total;
    do {
        spun = books->account.spun_ns;
        total = clock_ns(CLOCK_THREAD_CPUTIME_ID);
        atomic_signal_fence(memory_order_seq_cst);
    } while (spun != books->account.spun_ns);
    return books->shown_cpu_ns = max_of(books->shown_cpu_ns, total - spun);
}

EXPORT int clock_gettime(clockid_t clock, struct timespec *time) {
    if (clock == CLOCK_MONOTONIC || clock == CLOCK_REALTIME) return REAL(clock_gettime)(clock, time);
    struct books *books = this_sampler ? this_books : NULL;
    if (books && (clock == CLOCK_THREAD_CPUTIME_ID || clock == cpu_clock_of(this_sampler->timer.tid)))
        *time = timespec_of(thread_work_ns(books));
    else if (books && clock == CLOCK_PROCESS_CPUTIME_ID)
        *time = timespec_of(process_work_ns());
    else
        return REAL(clock_gettime)(clock, time);
    return 0;
}

EXPORT clock_t clock(void) { return this_books ? process_work_ns() / (SECOND / CLOCKS_PER_SEC) : REAL(clock)(); }
