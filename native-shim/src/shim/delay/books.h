/* A thread's books: its account with the virtual clock, and whether it is in the program's code, in a call that may
 * wait, or in the shim. Only that thread and its signal handlers touch them. */
#pragma once
#include "delay/account.h"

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
struct exchange {
    uint64_t plan;
    int64_t taken_ns;
};

struct call {
    enum wait_kind kind;
    struct registers caller;
    uint64_t site, plan;
    int64_t start_ns, start_taken_ns, timeout_ns;
    int64_t overtime_start_ns;           /* when the timeout ran out in real time; 0 before */
    int64_t worked_ns;                   /* spent on the program's tasks */
    uintptr_t runtime;                   /* for IN_RUNTIME, where the runtime is loaded */
    bool (*is_working_at)(uintptr_t pc); /* for a call that spins, and also works; else NULL */
    int64_t stands_for;                  /* so many calls, of which the others were skipped */
    bool is_selected, is_polling;
};

/* The code that runs from one interposed call to the next. */
struct stretch {
    uint64_t site;
    int64_t start_ns;
    int64_t pays_at_once_until_ns;
    bool is_timed; /* it is credited by its learned share, and not sample by sample */
};

/* A thread that meets some kind of event very often keeps its books only at one in `stride`. */
struct pace {
    int32_t countdown, stride;
    int64_t events; /* since the stride was chosen */
};

/* A kernel that the thread has given a device: as in a sample, with the launching line, or 0. */
struct launch {
    uint64_t kernel;
    uint32_t line;
};

struct books {
    struct pace boundaries, calls;
    int64_t paced_ns;         /* when their strides were chosen */
    bool is_paced_by_runtime; /* which then says whether the thread is hurried */
    _Atomic enum phase phase;
    uint32_t connection;  /* the one that they were opened for */
    uintptr_t wrapper_sp; /* of the wrapper that left IN_PROGRAM, to notice a jump out of it */
    uintptr_t routine;    /* that the thread was started with */
    uint32_t
        woke_at; /* the location where it last waited for another thread, other than at a lock, or launched a kernel */
    struct launch launch;
    int64_t launched_ns; /* when it last gave a device work for which it has not waited since, or 0 */
    bool starts_device;  /* the threads that it now starts belong to a device, so no pause may slow them */
    struct account account;
    struct call call;
    struct stretch stretch;
    int64_t samples, period_ns; /* of its work, as the sampler tells them */
    int64_t shown_cpu_ns;
    struct shares shares;
};

static inline void set_phase(struct books *books, enum phase phase) {
    atomic_signal_fence(memory_order_seq_cst);
    atomic_store_explicit(&books->phase, phase, memory_order_relaxed);
    atomic_signal_fence(memory_order_seq_cst);
}
