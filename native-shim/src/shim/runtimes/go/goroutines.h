/* The runtime's goroutines, and what the shim keeps for each. Async-signal-safe. */
#pragma once
#include "delay/books.h"
#include "points/points.h"

/* The start of the runtime's struct g, which is the same from Go 1.18 on. */
struct g {
    uintptr_t stack_low, stack_high, guards[2], panics, deferred, m;
    uintptr_t saved_sp, saved_pc; /* while it is not running on its own stack */
};

enum { NESTED_CALLS = 8 };

/* The runtime never frees a g, but uses it again for a new goroutine, which then inherits this. Only the thread that
 * runs or wakes the goroutine touches it. */
struct goroutine {
    uint32_t number;  /* from 1 */
    uint32_t woke_at; /* the line where it last waited for another */

    struct {
        enum { AWAITS_PEER, AWAITS_TIMER, AWAITS_DESCRIPTOR } cause;
        int descriptor;
        uint64_t plan;
        int64_t start_ns, taken_ns;
        bool ended_idleness; /* the thread that resumed it had been asleep */
    } wait;

    struct sleep {
        uint64_t plan;
        int64_t start_ns, asked_ns, taken_ns;
        int64_t owed_ns; /* negative if it has overslept */
        bool is_selected, is_overtime;
    } sleep;

    unsigned call_count;
    struct open_call {
        uint32_t place, depth; /* the return address's distance from the top of the stack, which may move */
        uint64_t token;
    } calls[NESTED_CALLS];
    struct open_requests requests;
};

bool prepare_goroutines(int32_t g_offset, uint32_t curg_offset);

/* The goroutine that the thread is running, also while it is on its own stack for it; or NULL. `g` is the runtime's
 * current one, which Go's code holds in a register. */
const struct g *running_g(const struct g *g);
/* The same, from any code. */
const struct g *probe_running_g(void);

/* NULL for NULL, and if there is no room. */
struct goroutine *goroutine_of(const struct g *g);
