/* Tells a thread that waits busily from one that works. Async-signal-safe, and safe on any bytes. */
#pragma once
#include "platform/kernel.h"

/* Whether the instruction is in a loop that only watches memory, and so can be ended only by another thread. */
bool is_in_spin_loop(uintptr_t pc);

static inline bool was_spinning(const ucontext_t *context) {
    return follows_spin_hint(context) || is_in_spin_loop(registers_of(context).pc);
}
