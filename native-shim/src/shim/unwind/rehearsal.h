/* A frame's registers and stack as they would become if its instructions ran. It is a copy, and holds only what can be
 * known, so code can be followed without running it. */
#pragma once
#include "platform/memory.h"
#include "unwind/frame.h"

enum { MAX_STORES = 24, BRANCH_SLOTS = 256 };

/* In place of a register: a source whose value is not known, or a result that nobody needs. */
enum { NO_REGISTER = REGISTERS };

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

/* to = from + offset; to = the word at base + offset; the word at base + offset = from. */
void rehearse_move(struct rehearsal *rehearsal, unsigned to, unsigned from, uint64_t offset);
void rehearse_load(struct rehearsal *rehearsal, unsigned to, unsigned base, uint64_t offset);
void rehearse_store(struct rehearsal *rehearsal, unsigned from, unsigned base, uint64_t offset);
