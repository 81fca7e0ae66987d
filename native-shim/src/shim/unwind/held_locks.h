/* The locks that a thread holds, and where it took each. A walk adds the newest to its attribution, so that the code
 * under a lock can be a target. Only the thread changes its list, and its signal handlers read it. */
#pragma once
#include "protocol/basics.h"

#include <stdatomic.h>

struct held_locks {
    unsigned count;
    struct held_lock {
        const volatile void *lock;
        uintptr_t taken_at;
    } all[8];
};

static inline void drop_held_lock(struct held_locks *held, unsigned index) {
    for (held->count--; index < held->count && index + 1 < COUNT_OF(held->all); index++)
        held->all[index] = held->all[index + 1];
}

/* A full list loses its oldest entry, which another thread has probably unlocked. */
static inline void add_held_lock(struct held_locks *held, const volatile void *lock, uintptr_t taken_at) {
    if (held->count >= COUNT_OF(held->all)) drop_held_lock(held, 0);
    held->all[held->count % COUNT_OF(held->all)] = (struct held_lock){lock, taken_at};
    atomic_signal_fence(memory_order_seq_cst);
    held->count++;
}

static inline void remove_held_lock(struct held_locks *held, const volatile void *lock) {
    for (unsigned i = min_of(held->count, COUNT_OF(held->all)); i-- > 0;) {
        if (held->all[i].lock != lock) continue;
        drop_held_lock(held, i);
        return;
    }
}

/* 0 if it holds none. */
static inline uintptr_t newest_lock_taken_at(const struct held_locks *held) {
    return held->count ? held->all[(held->count - 1) % COUNT_OF(held->all)].taken_at : 0;
}
