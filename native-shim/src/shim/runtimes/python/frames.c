/* The frame source for CPython. A thread's Python frames come in groups, one for each entry to the evaluation loop.
 * Such an entry leaves something on the native stack, its anchor, whose address says where the group belongs among the
 * native frames. A signal can find the innermost frames half built or half freed, so nothing is read without asking. */
#include "protocol/code_table.h"
#include "runtimes/python/interpreter.h"

/* A frame with this owner or a later one only marks an entry. Tags take the low bits of a reference. */
enum { OWNED_BY_ENTRY = 3, TAG_MASK = 3, COPIES_AT = 8 };
enum { DOUBTFUL_FRAMES = 2, MOST_FRAMES = 1024, INSTRUCTION_BYTES = 2 };
#define NO_ANCHOR UINTPTR_MAX

static THREAD_LOCAL struct {
    uintptr_t frame, entry, anchor, probed_page; /* of the next group */
    unsigned count;
    bool is_started, has_met_interpreter;
} own;

/* 0 if it cannot be read. */
static uint64_t field(uintptr_t structure, size_t offset, size_t bytes) {
    struct reader reader = {.probed_page = own.probed_page};
    uint64_t value = 0;
    if (structure) read_bytes(&reader, structure + offset, bytes, &value);
    own.probed_page = reader.probed_page;
    return value;
}

static uintptr_t pointer(uintptr_t structure, size_t offset) { return field(structure, offset, sizeof(void *)); }

static bool marks_entry(uintptr_t frame) {
    return interpreter.version->frame.owner && field(frame, interpreter.version->frame.owner, 1) >= OWNED_BY_ENTRY;
}

/* Before 3.10 there is none, and the native walk has to meet the loop's own code. */
static uintptr_t find_anchor(void) {
    const struct python_version *version = interpreter.version;
    if (version->thread.entry) return own.entry ? own.entry : NO_ANCHOR;
    uintptr_t frame = version->frame.owner ? own.frame : 0;
    for (unsigned i = 0; frame && i < MOST_FRAMES; i++, frame = pointer(frame, version->frame.previous))
        if (marks_entry(frame)) return frame;
    return NO_ANCHOR;
}

static uint64_t offset_in(uintptr_t code, uintptr_t frame) {
    const struct python_version *version = interpreter.version;
    if (!version->code.bytecode) {
        int32_t last = (int32_t)field(frame, version->frame.instruction, sizeof last);
        return version->minor == 9 ? last : (int64_t)last * INSTRUCTION_BYTES;
    }
    uintptr_t instruction = pointer(frame, version->frame.instruction);
    uint64_t copy = version->frame.copy ? field(frame, version->frame.copy, sizeof(int32_t)) : 0;
    if (!copy) return instruction - (code + version->code.bytecode);
    return instruction - pointer(pointer(code, version->code.copies), COPIES_AT + copy * sizeof(void *));
}

static void add_python_frame(struct walk *walk, uintptr_t frame) {
    uintptr_t code = pointer(frame, interpreter.version->frame.code) & ~(uintptr_t)TAG_MASK;
    uint64_t number = number_of_code(code, own.count >= DOUBTFUL_FRAMES);
    if (!number) return;
    own.count++;
    uint64_t offset = offset_in(code, frame);
    if (offset >> PYTHON_CODE_SHIFT) offset = 0; /* it has not begun */
    uint64_t code_address = (uint64_t)PYTHON_MODULE << MODULE_SHIFT | number << PYTHON_CODE_SHIFT | offset;
    if (walk->is_attributing) walk->site = mix(walk->site, code_address);
    add_frame(walk, code_address);
    walk->is_broken = false;
}

static bool wants_more(const struct walk *walk, enum walk_extent extent) {
    return walk->is_attributing || (extent == WHOLE_STACK && walk->depth < MAX_FRAMES);
}

static void add_group(struct walk *walk, enum walk_extent extent) {
    const struct python_version *version = interpreter.version;
    bool is_last = false;
    for (unsigned i = 0; own.frame && !is_last; i++) {
        bool is_mark = marks_entry(own.frame);
        is_last =
            version->frame.owner ? is_mark : !version->frame.is_entry || field(own.frame, version->frame.is_entry, 1);
        if (!is_mark) add_python_frame(walk, own.frame);
        own.frame = i < MOST_FRAMES && wants_more(walk, extent) ? pointer(own.frame, version->frame.previous) : 0;
    }
    own.entry = pointer(own.entry, version->entry.previous);
    own.anchor = find_anchor();
}

static void note_interpreter_lock(struct walk *walk) {
    walk->lock = (uint64_t)PYTHON_MODULE << MODULE_SHIFT | INTERPRETER_LOCK_CODE << PYTHON_CODE_SHIFT;
    const struct row *row = row_at(walk->lock);
    walk->attribution.lock = row ? row->function : 0;
}

/* Asking for the state can allocate the thread's variables, unless it has run the interpreter before. */
static void start(struct walk *walk) {
    const struct python_version *version = interpreter.version;
    if (own.is_started || !own.has_met_interpreter) return;
    own.is_started = true;
    own.probed_page = own.count = 0;
    uintptr_t state = (uintptr_t)interpreter.state_of_thread();
    own.entry = version->thread.entry ? pointer(state, version->thread.entry) : 0;
    own.frame =
        version->thread.frame ? pointer(state, version->thread.frame) : pointer(own.entry, version->entry.frame);
    own.anchor = find_anchor();
    if (!walk->attribution.lock && holds_up_others(state)) note_interpreter_lock(walk);
}

static void begin_walk(void) {
    own.is_started = false;
    own.frame = 0;
}

static bool interleave(struct walk *walk, uintptr_t pc, uintptr_t sp, enum walk_extent extent) {
    bool is_own = is_in_interpreter(pc);
    own.has_met_interpreter |= is_own;
    if (is_own) start(walk);
    for (unsigned i = 0; own.frame && own.anchor < sp && i < MOST_FRAMES; i++) add_group(walk, extent);
    if (own.anchor == NO_ANCHOR && pc >= interpreter.loop_start && pc < interpreter.loop_end) own.anchor = sp;
    return is_own;
}

/* The Python frames do not depend on the native walk, which may have failed. */
static void add_the_rest(struct walk *walk, const struct registers *frame, bool is_sample, enum walk_extent extent) {
    (void)frame, (void)is_sample;
    if (!wants_more(walk, extent)) return;
    start(walk);
    for (unsigned i = 0; own.frame && i < MOST_FRAMES; i++) add_group(walk, extent);
}

const struct frame_source PYTHON_FRAMES = {
    .add_frames = add_the_rest, .begin_walk = begin_walk, .interleave = interleave};
