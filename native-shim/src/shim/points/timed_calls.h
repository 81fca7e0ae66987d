/* The calls that one thread is timing: for each function, the outermost. Async-signal-safe. */
#pragma once
#include "points/hardware_breakpoint.h"

struct timed_calls {
    unsigned count;
    struct timed_call {
        int point;
        bool is_diverted;
        uintptr_t return_slot;           /* 0 between calls */
        struct hardware_breakpoint exit; /* where it returns to, unless the return has been diverted */
    } all[MAX_PLACES];
};

/* Whether the thread, whose stack pointer this is, may use its timed calls and its open requests. If so, it must leave
 * them again. */
bool enter_timing(uintptr_t sp);
void leave_timing(void);

/* `return_slot` holds the return address. It may be replaced only if the driver has found that to be safe. */
void begin_timed_call(struct timed_calls *calls, int point, const struct registers *at, uintptr_t *return_slot,
                      bool may_divert);
/* Ends those that the stack has shrunk past: by a return, an exception or a jump. */
void end_calls_left(struct timed_calls *calls, const struct registers *at);

bool has_hit_an_exit(struct timed_calls *calls);
bool is_at_an_exit(const struct timed_calls *calls, uintptr_t pc);
void clear_exits(struct timed_calls *calls);
