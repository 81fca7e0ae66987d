/* A pause spins, which must not show on the program's processor clocks as work done. */
#include "symbols.h"
#include "thread.h"

/* What pthread_getcpuclockid gives. */
static clockid_t cpu_clock_of(int tid) { return (clockid_t)(~(unsigned)tid << 3 | 6); }

/* A sample may pause the thread between the two readings; the clock must not go back even then. */
static int64_t thread_work_ns(struct thread *thread) {
    int64_t spun, total;
    do {
        spun = thread->account.spun_ns;
        total = clock_ns(CLOCK_THREAD_CPUTIME_ID);
        atomic_signal_fence(memory_order_seq_cst);
    } while (spun != thread->account.spun_ns);
    return thread->shown_cpu_ns = max_of(thread->shown_cpu_ns, total - spun);
}

EXPORT int clock_gettime(clockid_t clock, struct timespec *time) {
    if (clock == CLOCK_MONOTONIC || clock == CLOCK_REALTIME) return REAL(clock_gettime)(clock, time);
    struct thread *thread = this_thread;
    if (thread && (clock == CLOCK_THREAD_CPUTIME_ID || clock == cpu_clock_of(thread->tid)))
        *time = timespec_of(thread_work_ns(thread));
    else if (thread && clock == CLOCK_PROCESS_CPUTIME_ID)
        *time = timespec_of(process_work_ns());
    else
        return REAL(clock_gettime)(clock, time);
    return 0;
}

EXPORT clock_t clock(void) { return this_thread ? process_work_ns() / (SECOND / CLOCKS_PER_SEC) : REAL(clock)(); }
