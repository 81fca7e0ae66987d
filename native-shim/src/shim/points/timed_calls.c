/* A call is known by the slot on the stack that holds its return address. Its return is seen by diverting it, or else
 * by a breakpoint at that address. */
#include "points/timed_calls.h"

#include "points/points.h"
#include "points/returns.h"

static THREAD_LOCAL uintptr_t timing_sp;

/* A use from no deeper than the last one means that a signal handler jumped out of that. */
bool enter_timing(uintptr_t sp) {
    if (sp < timing_sp) return false;
    timing_sp = sp;
    atomic_signal_fence(memory_order_seq_cst);
    return true;
}

void leave_timing(void) {
    atomic_signal_fence(memory_order_seq_cst);
    timing_sp = 0;
}

static struct timed_call *call_of(struct timed_calls *calls, int point) {
    for (unsigned i = 0; i < calls->count; i++)
        if (calls->all[i].point == point) return &calls->all[i];
    if (calls->count == COUNT_OF(calls->all)) return NULL;
    calls->all[calls->count] = (struct timed_call){.point = point};
    return &calls->all[calls->count++];
}

static void end_call(struct timed_call *call, const struct registers *at) {
    call->return_slot = 0;
    end_request(at, call->point);
}

static bool watch_exit(struct timed_call *call, uintptr_t address) {
    if (call->exit.address == address) return true;
    clear_breakpoint(&call->exit);
    set_breakpoint(&call->exit, address, false);
    return call->exit.ring;
}

/* A slot that no longer holds a pad has been used by a new call, so an exception or a jump has ended the old ones. */
static void end_calls_overwritten(struct timed_calls *calls, const struct registers *at, const uintptr_t *slot) {
    for (struct timed_call *call = calls->all; call < calls->all + calls->count; call++)
        if (call->return_slot == (uintptr_t)slot && call->is_diverted && !is_diverted(*slot)) end_call(call, at);
}

void begin_timed_call(struct timed_calls *calls, int point, const struct registers *at, uintptr_t *return_slot,
                      bool may_divert) {
    end_calls_overwritten(calls, at, return_slot);
    struct timed_call *call = call_of(calls, point);
    uintptr_t slot = (uintptr_t)return_slot;
    /* A recursion, by calls or by jumps. */
    if (!call || !slot || call->return_slot > slot || (call->return_slot == slot && call->is_diverted)) return;
    if (call->return_slot) end_call(call, at);
    call->is_diverted = may_divert && divert_return(return_slot);
    if (!call->is_diverted && !watch_exit(call, *return_slot)) return;
    call->return_slot = slot;
    begin_request(at, point);
}

void end_calls_left(struct timed_calls *calls, const struct registers *at) {
    for (struct timed_call *call = calls->all; call < calls->all + calls->count; call++)
        if (call->return_slot && at->sp > call->return_slot) end_call(call, at);
}

bool has_hit_an_exit(struct timed_calls *calls) {
    uint64_t hits = 0;
    for (unsigned i = 0; i < calls->count; i++) hits += new_hits(&calls->all[i].exit);
    return hits;
}

bool is_at_an_exit(const struct timed_calls *calls, uintptr_t pc) {
    for (unsigned i = 0; i < calls->count; i++)
        if (calls->all[i].exit.address == pc) return true;
    return false;
}

void clear_exits(struct timed_calls *calls) {
    for (unsigned i = 0; i < calls->count; i++) clear_breakpoint(&calls->all[i].exit);
}
