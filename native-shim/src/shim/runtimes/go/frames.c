/* Steps by the sizes of frames, as the runtime does. So leaves, prologues and assembly need no frame pointer. */
#include "runtimes/go/frames.h"

#include "runtimes/go/functions.h"

enum { MAX_STEPS = 512, FRAMES_OF_A_SITE = 5 };

static bool is_on_stack_of(const struct g *g, uintptr_t address) {
    return g && g->stack_low <= address && address < g->stack_high;
}

static struct reader reader_for(const struct g *g, uintptr_t sp) {
    if (is_on_stack_of(g, sp)) return (struct reader){.start = g->stack_low, .end = g->stack_high};
    bool is_threads = this_unwinder->stack_low < sp && sp < this_unwinder->stack_high;
    return is_threads ? (struct reader){.start = sp, .end = this_unwinder->stack_high} : (struct reader){0};
}

/* A function with a frame keeps its caller's frame pointer just below the return address. */
static bool step_out(struct reader *stack, struct registers *frame, uintptr_t return_slot) {
    if (frame->fp == return_slot - sizeof frame->fp) read_word(stack, frame->fp, &frame->fp);
    frame->sp = return_slot + sizeof frame->pc;
    return read_word(stack, return_slot, &frame->pc);
}

bool add_go_frames(struct walk *walk, struct registers frame, bool is_interrupted, const struct g *g, uint32_t module,
                   uintptr_t bias) {
    struct reader stack = reader_for(g, frame.sp);
    struct go_code code;
    for (int steps = 0; steps < MAX_STEPS && find_go_code(frame.pc, &code); steps++) {
        if (code.roles & (GO_ENDS_STACK | GO_ENDS_GOROUTINE)) return code.roles & GO_ENDS_GOROUTINE;
        if (!(code.roles & GO_SWITCHES_STACK))
            add_frame(walk, (uint64_t)module << MODULE_SHIFT | (frame.pc - !is_interrupted - bias));
        walk->is_spinning |= (code.roles & GO_SEEKS_WORK) != 0;
        is_interrupted = false;
        uintptr_t return_slot = frame.sp + code.return_offset;
        if (code.roles & GO_CALLS_VDSO && is_on_stack_of(g, frame.fp) && !is_on_stack_of(g, frame.sp)) {
            stack = reader_for(g, frame.fp);
            return_slot = frame.fp + sizeof frame.fp;
        } else if (code.roles & GO_CALLS_VDSO && frame.fp > frame.sp && !is_on_stack_of(g, frame.sp)) {
            return_slot = frame.fp + sizeof frame.fp;
        } else if (code.roles & GO_SWITCHES_STACK && !is_on_stack_of(g, frame.sp)) {
            if (!g || !is_on_stack_of(g, g->saved_sp)) return false; /* the scheduler's work is no goroutine's */
            frame = saved_frame(g);
            stack = reader_for(g, frame.sp);
            is_interrupted = true; /* it may be a function's very first address */
            continue;
        }
        if (!step_out(&stack, &frame, return_slot)) break;
    }
    walk->is_broken = true;
    return false;
}

static bool holds_link(uintptr_t low, uintptr_t high, uintptr_t fp) {
    return low <= fp && fp < high && high - fp >= 2 * sizeof fp && fp % sizeof fp == 0;
}

/* Frame pointers are good enough for this, and need no table. The depth tells apart what differs further out. */
uint64_t site_of(const struct g *g, const struct registers *frame) {
    uint64_t site = mix(frame->pc, g->stack_high - (is_on_stack_of(g, frame->sp) ? frame->sp : g->saved_sp));
    uintptr_t fp = frame->fp;
    for (int i = 0; fp && i < FRAMES_OF_A_SITE; i++, fp = *(const uintptr_t *)fp) {
        if (holds_link(g->stack_low, g->stack_high, fp))
            site = mix(site, ((const uintptr_t *)fp)[1]);
        else if (!this_unwinder || is_on_stack_of(g, frame->sp) || fp < frame->sp ||
                 !holds_link(this_unwinder->stack_low, this_unwinder->stack_high, fp))
            break;
    }
    return site;
}

struct standpoint standpoint_of(const struct g *g) {
    struct registers frame = saved_frame(g);
    struct go_code own = {0}, caller = {0};
    bool is_known = find_go_code(frame.pc, &own) && is_on_stack_of(g, frame.sp + own.return_offset);
    const uintptr_t *return_slot = (const uintptr_t *)(frame.sp + own.return_offset);
    if (is_known) find_go_code(*return_slot, &caller);
    if (is_known && own.return_offset) frame.fp = (uintptr_t)(return_slot - 1);
    return (struct standpoint){
        .site = site_of(g, &frame), .roles = caller.roles, .is_new = (caller.roles & GO_ENDS_GOROUTINE) != 0};
}
