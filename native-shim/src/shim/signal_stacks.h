/* A sample must need no room on a coroutine's or a small thread's stack, so the shim lends a signal stack to each
 * thread that has none. The kernel would run the program's SA_ONSTACK handlers there too. So a stand-in takes those
 * signals, and moves them to the stack that they would have had. Async-signal-safe. */
#pragma once
#include "thread.h"

void lend_signal_stack(struct thread *thread);
/* Returns whether the lent stack is out of use. */
bool take_back_signal_stack(struct thread *thread);

static inline bool is_on_lent_stack(struct thread *thread, uintptr_t address) {
    return address - (uintptr_t)signal_stack_of(thread) < SIGNAL_STACK_BYTES;
}

/* Lets samples in again if the program has jumped out of a handler on its own signal stack. */
void mend_signal_mask(struct thread *thread);

/* Where the user's queue of signals is full, the kernel sends SIGIO in place of a sample, and that would kill. */
void catch_overflow_signal(void);
/* From a handler: lets the signal end the program as if nobody had caught it. */
void take_default_action(int number);
