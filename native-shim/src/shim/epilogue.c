#include "epilogue.h"

#include "instructions.h"

enum { MAX_STORES = 24, BRANCH_SLOTS = 256, MAX_ATTEMPTS = 8, STACK_ALIGNMENT = 16 };

struct store {
    uintptr_t address, value;
    bool is_known;
};

struct rehearsal {
    struct frame *frame;
    struct reader *stack;
    unsigned store_count;
    struct store stores[MAX_STORES]; /* the real stack is never written */
    uint8_t passes[BRANCH_SLOTS];    /* how often each branch was met, over all attempts */
};

void rehearse_move(struct rehearsal *rehearsal, unsigned to, unsigned from, uint64_t offset) {
    uintptr_t value;
    if (to == NO_REGISTER) return;
    if (get_register(rehearsal->frame, from, &value))
        set_register(rehearsal->frame, to, value + offset);
    else
        forget_register(rehearsal->frame, to);
}

/* Other memory is left alone: it holds no frames, and may be a device's. */
static bool find_on_stack(const struct rehearsal *rehearsal, unsigned base, uint64_t offset, uintptr_t *address) {
    enum { NEAR_BYTES = 1 << 16 };
    if (!get_register(rehearsal->frame, base, address)) return false;
    *address += offset;
    return base == DWARF_SP || (*address >= rehearsal->stack->start && *address < rehearsal->stack->end) ||
           (base == DWARF_FP && *address - sp_of(rehearsal->frame) < NEAR_BYTES);
}

static struct store *store_at(struct rehearsal *rehearsal, uintptr_t address) {
    for (unsigned i = 0; i < rehearsal->store_count; i++)
        if (rehearsal->stores[i].address == address) return &rehearsal->stores[i];
    return NULL;
}

void rehearse_load(struct rehearsal *rehearsal, unsigned to, unsigned base, uint64_t offset) {
    uintptr_t address, value;
    if (to == NO_REGISTER) return;
    bool is_on_stack = find_on_stack(rehearsal, base, offset, &address);
    const struct store *store = is_on_stack ? store_at(rehearsal, address) : NULL;
    forget_register(rehearsal->frame, to);
    if (store && store->is_known) set_register(rehearsal->frame, to, store->value);
    if (!store && is_on_stack && read_word(rehearsal->stack, address, &value))
        set_register(rehearsal->frame, to, value);
}

void rehearse_store(struct rehearsal *rehearsal, unsigned from, unsigned base, uint64_t offset) {
    uintptr_t address;
    if (!find_on_stack(rehearsal, base, offset, &address)) return;
    struct store *store = store_at(rehearsal, address);
    /* Registers are saved first, so the stores that do not fit are of local variables. */
    if (!store && rehearsal->store_count < MAX_STORES) store = &rehearsal->stores[rehearsal->store_count++];
    if (!store) return;
    store->address = address;
    store->is_known = get_register(rehearsal->frame, from, &store->value);
}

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
