/* A sample must need no room on a coroutine's or a small thread's stack, so the shim lends a signal stack to each
 * thread that has none. The kernel would run the program's SA_ONSTACK handlers there too. So a stand-in takes those
 * signals, and moves them to the stack that they would have had. Async-signal-safe.
 *
 * A process that was attached to is left as it is: no thread could take another's stack back on detaching. */
#pragma once
#include "platform/signal_frames.h"

enum { SIGNAL_STACK_BYTES = 256 << 10 };

struct signal_stack {
    char *lent;
    stack_t programs;
    uintptr_t thread_stack_high;
    size_t thread_stack_bytes;
    bool shuts_out_samples; /* a handler has run with the sample signal blocked, and may have jumped out */
};

/* NULL unless the thread is being profiled. */
extern THREAD_LOCAL struct signal_stack *this_signal_stack;

void lend_signal_stack(struct signal_stack *own);
/* Returns whether the lent stack is out of use. */
bool take_back_signal_stack(struct signal_stack *own);

static inline bool is_on_lent_stack(uintptr_t address) {
    return address - (uintptr_t)this_signal_stack->lent < SIGNAL_STACK_BYTES;
}

/* Lets samples in again if the program has jumped out of a handler on its own signal stack. */
void mend_signal_mask(struct signal_stack *own);

/* Where the user's queue of signals is full, the kernel sends SIGIO in place of a sample, and that would kill. */
void catch_overflow_signal(void);
