/* Applies moves, loads and stores to the copy. A value that cannot be known is forgotten, never guessed. */
#include "unwind/rehearsal.h"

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
