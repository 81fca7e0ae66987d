/* The virtual clock: the total pause that every thread of every process owes. Lock-free and async-signal-safe. */
#pragma once
#include "protocol/plan.h"

/* A thread's hold on the slot that it published in. Sequence 0: none. */
struct promise {
    uint64_t sequence;
    unsigned slot;
};

int64_t virtual_clock_ns(uint64_t plan, int64_t now);
void raise_virtual_clock(int64_t to_ns);

/* Lets the clock rise smoothly from `from_ns`. The promise runs out by itself, so that a killed process cannot keep
 * the clock going. With every slot taken nothing is published: the clock then already rises, and catches up later. */
struct promise promise_rate(uint64_t plan, int64_t from_ns, int64_t now, int64_t delay_ns, int64_t length_ns,
                            int64_t rate);
void withdraw_promise(struct promise *promise);
