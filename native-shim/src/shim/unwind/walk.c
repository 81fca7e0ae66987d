/* Steps from frame to frame by unwind rules, by rehearsal or by the frame pointer, and hands over to a frame source
 * where it meets a runtime's code. What it learns of an address is kept, since most samples repeat recent ones. */
#include "unwind/walk.h"

#include "loader/modules.h"
#include "protocol/attribution.h"
#include "protocol/code_table.h"
#include "unwind/epilogue.h"
#include "unwind/instructions.h"

enum { SITE_FRAMES = 3, MAX_STEPS = 256, RED_ZONE = 128 };

/* Rehearsing an instruction takes some 20 ns. Most returns are found within a hundred, an unrolled kernel's in 2,000.
 */
enum { INSTRUCTIONS_PER_WALK = 4000, WALKS_BETWEEN_REHEARSALS = 32 };

static const struct frame_rule BY_FRAME_POINTER = {
    .base = BASE_REGISTER,
    .base_register = DWARF_FP,
    .offset = 16,
    .return_register = DWARF_RETURN,
    .changed = 1U << DWARF_FP | 1U << DWARF_RETURN,
    .saved = {[DWARF_FP] = {AT_OFFSET, -16}, [DWARF_RETURN] = {AT_OFFSET, -8}}};
static const struct row OUT_OF_SCOPE;

THREAD_LOCAL struct unwinder *this_unwinder;
void (*see_through_patches)(struct frame *frame, bool interrupted);
static const struct frame_source *_Atomic sources[4];
static _Atomic unsigned source_count;
static const struct frame_source *_Atomic generator; /* the first source that generates code */

void add_frame_source(const struct frame_source *source) {
    if (LOAD(source_count) == COUNT_OF(sources)) return;
    STORE(sources[LOAD(source_count)], source);
    atomic_fetch_add(&source_count, 1);
    if (source->is_generated && !LOAD(generator)) STORE(generator, source);
}

static const struct frame_source *generator_of(uintptr_t pc) {
    for (unsigned i = 0; i < LOAD(source_count); i++)
        if (LOAD(sources[i])->is_generated && LOAD(sources[i])->is_generated(pc)) return LOAD(sources[i]);
    return NULL;
}

/* What one walk reads with, and what it may still spend. */
struct means {
    struct unwinder *unwinder;
    struct reader stack, code;
    int instructions_left;
};

static struct known_address *look_up(struct unwinder *unwinder, uintptr_t pc) {
    struct known_address *known = &unwinder->known[mix(0, pc) % KNOWN_ADDRESSES];
    uint32_t generation = module_generation();
    if (known->pc != pc || known->generation != generation) {
        struct module module;
        /* Generation 0 asks again next time: the library may just not be listed yet. */
        uint8_t unrehearsed_walks = known->pc == pc ? known->unrehearsed_walks : 0;
        *known = (struct known_address){.pc = pc, .row = &OUT_OF_SCOPE, .unrehearsed_walks = unrehearsed_walks};
        if (!find_module(pc, &module)) return known;
        known->rule = frame_rule_at(&module.tables, module.unwind_index, pc);
        known->generation = generation;
        known->is_shim = module.is_shim;
        if (module.is_shim || !module.id) return known;
        known->code_address = (uint64_t)module.id << MODULE_SHIFT | ((pc - module.bias) & ADDRESS_MASK);
        known->row = NULL;
    }
    if (!known->row) known->row = row_at(known->code_address);
    return known;
}

static enum frame_base base_at(struct means *means, uintptr_t pc) { return look_up(means->unwinder, pc)->rule.base; }

/* Hand-written rules can be wrong, and then lead to a word that is no return address. */
static bool step_by_rule(struct means *means, const struct frame_rule *rule, const struct frame *frame,
                         struct frame *caller) {
    uintptr_t callee;
    if (!apply_rule(&means->stack, rule, frame, caller)) return false;
    return rule->base == BASE_SIGNAL || generator_of(caller->pc) || base_at(means, caller->pc - 1) != BASE_UNKNOWN ||
           follows_call(&means->code, caller->pc, &callee);
}

/* Code that keeps no frame pointer leaves that of a function further out, whose caller called that function instead. */
static bool step_by_frame_pointer(struct means *means, const struct frame *frame, struct frame *caller) {
    uintptr_t callee;
    if (!apply_rule(&means->stack, &BY_FRAME_POINTER, frame, caller)) return false;
    caller->known &= 1U << DWARF_SP | 1U << DWARF_FP;
    if (!follows_call(&means->code, caller->pc, &callee)) return base_at(means, caller->pc - 1) == BASE_SIGNAL;
    return !callee || base_at(means, callee) == BASE_UNKNOWN;
}

/* The stack is never searched for return addresses: earlier calls leave whole chains of them that look right. */
static bool step_out(struct means *means, struct known_address *known, const struct frame *frame,
                     struct frame *caller) {
    uintptr_t pc = known->pc;
    if (step_by_rule(means, &known->rule, frame, caller)) return true;
    known = known->pc == pc ? known : look_up(means->unwinder, pc);
    if (known->unrehearsed_walks) {
        known->unrehearsed_walks--;
        if (step_by_frame_pointer(means, frame, caller)) return true;
        known = look_up(means->unwinder, pc);
    }
    bool has_returned = rehearse_return(&means->stack, &means->code, frame, caller, &means->instructions_left);
    /* A runtime's deep stacks of generated code nearly always have frame pointers, which are far cheaper. */
    bool needs_rehearsal =
        has_returned && sp_of(caller) - frame->values[DWARF_FP] != (uintptr_t)BY_FRAME_POINTER.offset;
    known->unrehearsed_walks = needs_rehearsal ? 0 : WALKS_BETWEEN_REHEARSALS;
    return has_returned || step_by_frame_pointer(means, frame, caller);
}

static void append(struct walk *walk, const struct known_address *known) {
    bool was_unattributed = walk->is_attributing && !walk->attribution.function;
    /* In a very deep stack the last entry keeps moving outward until it holds the frame that counts. */
    if (walk->depth == MAX_FRAMES && was_unattributed) walk->depth--;
    if (!known->is_shim && walk->depth < MAX_FRAMES) walk->frames[walk->depth++] = known->code_address;
    if (known->row) walk->attribution.marks |= LOAD(known->row->marks);
    walk->is_attributing = walk->is_attributing && attribute_frame(&walk->attribution, known->row);
    if (was_unattributed && walk->attribution.function && !walk->wrapper_sp) walk->attributed_pc = known->pc;
}

void add_frame(struct walk *walk, uint64_t code_address) {
    append(walk, &(struct known_address){.code_address = code_address, .row = row_at(code_address)});
}

static void note_lock(struct unwinder *unwinder, struct walk *walk) {
    uintptr_t taken_at = newest_lock_taken_at(&unwinder->held);
    const struct known_address *known = taken_at ? look_up(unwinder, taken_at - 1) : NULL;
    walk->lock = known ? known->code_address : 0;
    if (known && known->row) walk->attribution.lock = known->row->line ? known->row->line : known->row->function;
}

/* Returns whether the native frame belongs to an interpreter. */
static bool interleave(struct walk *walk, unsigned runtimes, uintptr_t pc, uintptr_t sp, enum walk_extent extent) {
    bool is_interpreter = false;
    for (unsigned i = 0; i < runtimes; i++)
        if (LOAD(sources[i])->interleave) is_interpreter |= LOAD(sources[i])->interleave(walk, pc, sp, extent);
    return is_interpreter;
}

static const struct walk *walk_from(struct unwinder *unwinder, struct frame first, bool interrupted,
                                    enum walk_extent extent) {
    struct walk *walk = &unwinder->walk;
    unsigned runtimes = LOAD(source_count);
    bool is_sample = interrupted;
    struct frame second, *frame = &first, *caller = &second;
    struct means means = {.unwinder = unwinder, .instructions_left = INSTRUCTIONS_PER_WALK};
    if (unwinder->stack_low + RED_ZONE < sp_of(frame) && sp_of(frame) < unwinder->stack_high)
        means.stack = (struct reader){.start = sp_of(frame), .end = unwinder->stack_high};
    walk->attribution = (struct attribution){0};
    walk->site = walk->attributed_pc = walk->wrapper_sp = walk->depth = 0;
    walk->is_broken = walk->is_polling = false;
    walk->is_attributing = true;
    walk->is_spinning = false;
    walk->task = 0;
    note_lock(unwinder, walk);
    for (unsigned i = 0; i < runtimes; i++)
        if (LOAD(sources[i])->begin_walk) LOAD(sources[i])->begin_walk();
    for (unsigned steps = 0; steps < MAX_STEPS; steps++) {
        if (see_through_patches) see_through_patches(frame, interrupted);
        walk->last_sp = sp_of(frame);
        bool is_interpreter = interleave(walk, runtimes, frame->pc, sp_of(frame), extent);
        const struct frame_source *source = generator_of(frame->pc);
        struct known_address *known = source ? NULL : look_up(unwinder, interrupted ? frame->pc : frame->pc - 1);
        if (source || (LOAD(generator) && !known->generation)) {
            struct registers registers = registers_in(frame);
            (source ? source : LOAD(generator))->add_frames(walk, &registers, is_sample, extent);
            return walk;
        }
        if (steps < SITE_FRAMES) walk->site = mix(walk->site, frame->pc);
        if (known->is_shim && !walk->wrapper_sp) walk->wrapper_sp = sp_of(frame);
        if (!is_interpreter || !known->row || known->row->function) append(walk, known);
        bool has_enough = extent == UNTIL_ATTRIBUTED ? steps + 1 >= SITE_FRAMES : walk->depth == MAX_FRAMES;
        if ((has_enough && !walk->is_attributing && !LOAD(generator)) || known->rule.base == BASE_OUTERMOST) break;
        interrupted = known->rule.base == BASE_SIGNAL;
        if (!step_out(&means, known, frame, caller)) {
            walk->is_broken = true;
            break;
        }
        struct frame *spare = frame;
        frame = caller;
        caller = spare;
    }
    for (unsigned i = 0; i < runtimes; i++) LOAD(sources[i])->add_frames(walk, NULL, is_sample, extent);
    return walk;
}

const struct walk *walk_stack(struct unwinder *unwinder, struct registers frame, bool interrupted,
                              enum walk_extent extent) {
    return walk_from(unwinder, frame_of(frame), interrupted, extent);
}

const struct walk *walk_interrupted(struct unwinder *unwinder, const ucontext_t *context) {
    return walk_from(unwinder, interrupted_frame(context), true, WHOLE_STACK);
}
