/* A loop that stores nothing, and carries no register from one pass to the next, does the same in every pass. */
#include "unwind/spin_loops.h"

#include "unwind/instructions.h"

enum { LONGEST_LOOP = 12 };

/* One pass from `start` back to it, taking every backward branch. Returns the loop's first address, or 0 if none. */
static uintptr_t pass(struct reader *reader, uintptr_t start, struct operands *all) {
    struct cursor code = {reader, start, UINTPTR_MAX, false};
    uintptr_t head = start;
    *all = (struct operands){0};
    for (int i = 0; i < LONGEST_LOOP; i++) {
        struct operands one;
        uintptr_t target;
        enum flow flow = decode_watching(&code, &one, &target);
        if (flow == DEAD_END || code.failed) return 0;
        all->read |= one.read & ~all->written;
        all->written |= one.written;
        all->loads |= one.loads;
        if (flow == JUMPS || (flow == BRANCHES && target < code.at)) code.at = target;
        if (code.at == start) return head;
        if (code.at < head) head = code.at;
    }
    return 0;
}

bool is_in_spin_loop(uintptr_t pc) {
    /* The instruction's own page can be read without asking. */
    struct reader reader = {.probed_page = pc / 4096};
    struct operands all;
    uintptr_t head = pass(&reader, pc, &all);
    return head && pass(&reader, head, &all) && all.loads && !(all.read & all.written);
}
