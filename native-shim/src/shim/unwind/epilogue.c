/* Tries a few ways through the code, and takes the first that ends in a return to just after a call. */
#include "unwind/epilogue.h"

#include "unwind/instructions.h"

enum { MAX_ATTEMPTS = 8, STACK_ALIGNMENT = 16 };

/* Forward at first, where the end is. The next time it goes the other way, which leaves loops and avoids dead ends. */
static bool takes_branch(struct rehearsal *rehearsal, uintptr_t from, uintptr_t to) {
    return (to > from) == (rehearsal->passes[mix(0, from) % BRANCH_SLOTS]++ % 2 == 0);
}

static bool reach_return(struct rehearsal *rehearsal, struct reader *reader, int *budget) {
    struct frame *frame = rehearsal->frame;
    struct cursor code = {reader, frame->pc, UINTPTR_MAX, false};
    uintptr_t sp_at_call = 0;
    while (--*budget >= 0) {
        uintptr_t target = 0, sp = sp_of(frame);
        enum flow flow = rehearse_instruction(rehearsal, &code, &target);
        if (code.failed || flow == DEAD_END) return false;
        if (flow == JUMPS || (flow == BRANCHES && takes_branch(rehearsal, code.at, target))) code.at = target;
        if (flow == CALLS) sp_at_call = sp, forget_register(frame, DWARF_RETURN);
        if (flow != RETURNS) continue;
        /* A return with the stack as it was at a call is the next function's: that call never comes back. */
        if (sp == sp_at_call && sp % STACK_ALIGNMENT == 0) return false;
        return get_register(frame, DWARF_SP, &sp) && get_register(frame, DWARF_RETURN, &target) &&
               return_to(frame, target);
    }
    return false;
}

bool rehearse_return(struct reader *stack, struct reader *code, const struct frame *frame, struct frame *caller,
                     int *budget) {
    struct rehearsal rehearsal = {.frame = caller, .stack = stack};
    for (unsigned attempt = 0; attempt<MAX_ATTEMPTS && * budget> 0; attempt++) {
        uintptr_t callee;
        *caller = *frame;
        rehearsal.store_count = 0;
        if (reach_return(&rehearsal, code, budget) && sp_of(caller) >= sp_of(frame) &&
            follows_call(code, caller->pc, &callee))
            return true;
    }
    return false;
}
