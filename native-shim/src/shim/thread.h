/* What the shim keeps for each thread. It lies in a mapping of its own, since thread-local storage would be taken out
 * of the program's stacks. */
#pragma once
#include "account.h"
#include "breakpoints.h"
#include "shares.h"
#include "signal_frames.h"
#include "unwind.h"

#include <signal.h>

enum { SIGNAL_STACK_BYTES = 256 << 10, OPEN_REQUESTS = 32 };

enum phase {
    IN_PROGRAM,
    IN_SHIM, /* keeping books or pausing: a signal handler, ours or the program's, must leave this state alone */
    IN_CALL, /* inside an interposed call */
};

/* What a call waits for, which decides whether the wait counts as pause. */
enum wait_kind {
    FOR_PEER,    /* another thread or process of the program, which has paid its debt: it counts */
    SPINNING,    /* the same, but busily */
    IN_RUNTIME,  /* spinning in a parallel runtime, which may run the program's tasks meanwhile */
    FOR_TIMEOUT, /* no pause slows a timer, a disk, a remote peer or a device: it does not count */
    FOR_OUTSIDE,
    FOR_DEVICE,
};

/* Where the thread stood when it asked something outside the program to start working. */
struct request {
    uint64_t plan;
    int64_t taken_ns;
};

struct call {
    enum wait_kind kind;
    struct registers caller;
    uint64_t site, plan;
    int64_t start_ns, start_taken_ns, timeout_ns;
    int64_t overtime_start_ns; /* when the timeout ran out in real time; 0 before */
    int64_t worked_ns;         /* spent on the program's tasks */
    uintptr_t runtime;         /* for IN_RUNTIME, where the runtime is loaded */
    bool is_selected, is_jvms_own_wait;
};

/* The code that runs from one interposed call to the next. */
struct stretch {
    uint64_t site;
    int64_t start_ns;
    int64_t pays_at_once_until_ns;
    bool is_timed;              /* it is credited by its learned share, and not sample by sample */
    int32_t stride, boundaries; /* see skips_boundary */
};

struct sampler {
    int timer; /* -1: none */
    int64_t samples, period_ns;
    int64_t ticked_ns, ticked_in_user_ns, user_ns_since_perf;
    int64_t resumed_cpu_ns; /* when the last handler finished pausing; 0 if it did not pause */
    int64_t unreported_wait_ns;
    int64_t seen_cpu_ns;            /* the thread's processor time around its last signal */
    int64_t paced_ns, paced_blocks; /* when its rate of blocking was last measured, and the count then */
    int64_t perf_done_ns;           /* when the last handler of a perf event ended */
    bool blocks_often, misses_ticks, is_held, is_user_only;
    uint64_t random;
};

struct thread {
    int32_t countdown;
    _Atomic enum phase phase;
    uintptr_t wrapper_sp; /* of the wrapper that left IN_PROGRAM, to notice a jump out of it */
    int tid;
    struct account account;
    struct call call;
    struct stretch stretch;
    struct sampler sampler;
    int64_t shown_cpu_ns;

    void *routine, *argument;
    bool returns_int;
    size_t stack_bytes;

    bool shuts_out_samples; /* it has run a handler with the sample signal blocked, and may have jumped out */
    stack_t program_signal_stack;

    unsigned open_count;
    struct {
        unsigned point;
        bool overlaps; /* with another of the same point, so that nobody can tell which of them ends */
        int64_t virtual_ns;
    } open[OPEN_REQUESTS];

    struct breakpoints breakpoints;
    void *jni; /* its JNI environment, while it is a Java thread */

    struct walk walk;
    struct unwinder unwinder;
    struct shares shares;
};

/* NULL before the thread is adopted, after it has ended, and whenever there is no profiler. */
extern THREAD_LOCAL struct thread *this_thread;

/* This thread, which is adopted now if libc started it behind our back. */
struct thread *adopted_thread(void);

bool prepare_threads(void);
void restart_thread_in_child(void);

/* The thread's signal stack lies just below its state. */
static inline char *signal_stack_of(struct thread *thread) { return (char *)thread - SIGNAL_STACK_BYTES; }

static inline void set_phase(struct thread *thread, enum phase phase) {
    atomic_signal_fence(memory_order_seq_cst);
    atomic_store_explicit(&thread->phase, phase, memory_order_relaxed);
    atomic_signal_fence(memory_order_seq_cst);
}
