#include "unwind.h"

#include "java.h"
#include "modules.h"

enum { SITE_FRAMES = 3, MAX_STEPS = 256, RED_ZONE = 128 };

/* Strips aarch64's pointer authentication too. */
#define ADDRESS_MASK ((UINT64_C(1) << MODULE_SHIFT) - 1)

static const struct frame_rule BY_FRAME_POINTER = {.base = BASE_FP, .offset = 16, .return_at = -8, .fp_at = -16};
static const struct row OUT_OF_SCOPE;

static const struct known_address *look_up(struct unwinder *unwinder, uintptr_t pc) {
    struct known_address *known = &unwinder->known[mix(0, pc) % KNOWN_ADDRESSES];
    uint32_t generation = module_generation();
    if (known->pc != pc || known->generation != generation) {
        struct module module;
        /* Generation 0 asks again next time: the library may just not be listed yet. */
        *known = (struct known_address){.pc = pc, .row = &OUT_OF_SCOPE, .rule = BY_FRAME_POINTER};
        if (!find_module(pc, &module)) return known;
        struct frame_rule rule = frame_rule_at(&module.tables, module.unwind_index, pc);
        if (rule.base != BASE_UNKNOWN) known->rule = rule;
        known->generation = generation;
        known->is_shim = module.is_shim;
        if (module.is_shim || !module.id) return known;
        known->code_address = (uint64_t)module.id << MODULE_SHIFT | ((pc - module.bias) & ADDRESS_MASK);
        known->row = NULL;
    }
    if (!known->row) known->row = row_at(known->code_address);
    return known;
}

static bool read_word(struct reader *stack, uintptr_t address, uintptr_t *word) {
    return read_bytes(stack, address, sizeof *word, word);
}

static bool step_out(struct reader *stack, struct frame_rule rule, struct registers *frame) {
    if (rule.base == BASE_SIGNAL) {
        const ucontext_t *context = context_in_signal_frame(frame->sp);
        if (frame->sp % sizeof(void *) || !can_read(stack, (uintptr_t)context, sizeof *context)) return false;
        *frame = registers_of(context);
        return true;
    }
    if (rule.base < BASE_SP) return false;
    uintptr_t address = (rule.base == BASE_SP ? frame->sp : frame->fp) + rule.offset, pc = frame->link;
    if (rule.base == BASE_BEHIND_FP &&
        !(read_word(stack, address, &address) && read_word(stack, frame->fp, &frame->fp)))
        return false;
    if (address < frame->sp || (address == frame->sp && rule.return_at)) return false;
    if (rule.return_at && !read_word(stack, address + rule.return_at, &pc)) return false;
    if (rule.fp_at && !read_word(stack, address + rule.fp_at, &frame->fp)) return false;
    *frame = (struct registers){.pc = pc & ADDRESS_MASK, .sp = address, .fp = frame->fp};
    return frame->pc != 0;
}

/* Returns whether frames further out can still change the place. */
static bool place_frame(struct walk *walk, const struct known_address *known) {
    const struct row *row = known->row;
    if (!row) return false; /* it may be in scope, so nothing outside it can claim the sample */
    if (!row->function) return true;
    if (walk->place.function) {
        walk->place.caller = row->line ? row->line : row->function;
        return false;
    }
    walk->place = (struct place){row->function, row->line, row->inlined_at};
    if (!walk->wrapper_sp) walk->place_pc = known->pc;
    return !row->inlined_at;
}

void add_frame(struct walk *walk, const struct known_address *known) {
    /* In a very deep stack the last entry keeps moving outward until it holds the frame that counts. */
    if (walk->depth == MAX_FRAMES && walk->is_placing && !walk->place.function) walk->depth--;
    if (!known->is_shim && walk->depth < MAX_FRAMES) walk->frames[walk->depth++] = known->code_address;
    walk->is_placing = walk->is_placing && place_frame(walk, known);
}

void walk_stack(struct unwinder *unwinder, struct registers frame, bool interrupted, enum walk_extent extent,
                struct walk *walk) {
    const struct java_agent *java = LOAD(java_agent);
    bool is_sample = interrupted;
    struct reader stack = {0};
    if (unwinder->stack_low + RED_ZONE < frame.sp && frame.sp < unwinder->stack_high)
        stack = (struct reader){.start = frame.sp, .end = unwinder->stack_high};
    walk->place = (struct place){0};
    walk->site = walk->place_pc = walk->wrapper_sp = walk->depth = 0;
    walk->is_broken = walk->is_jvms_own_wait = false;
    walk->is_placing = true;
    for (unsigned steps = 0; steps < MAX_STEPS; steps++) {
        walk->last_sp = frame.sp;
        const struct known_address *known =
            java && java->is_generated(frame.pc) ? NULL : look_up(unwinder, interrupted ? frame.pc : frame.pc - 1);
        if (!known || (java && !known->generation)) {
            finish_java_walk(walk, &frame, is_sample, extent);
            return;
        }
        if (steps < SITE_FRAMES) walk->site = mix(walk->site, frame.pc);
        if (known->is_shim && !walk->wrapper_sp) walk->wrapper_sp = frame.sp;
        add_frame(walk, known);
        bool has_enough = extent == UNTIL_PLACED ? steps + 1 >= SITE_FRAMES : walk->depth == MAX_FRAMES;
        if ((has_enough && !walk->is_placing && !java) || known->rule.base == BASE_OUTERMOST) break;
        interrupted = known->rule.base == BASE_SIGNAL;
        if (!step_out(&stack, known->rule, &frame)) {
            walk->is_broken = true;
            break;
        }
    }
    if (java) finish_java_walk(walk, NULL, is_sample, extent);
}
