#include "cfi.h"

/* From DWARF 5, section 7.24, and the Linux Standard Base's chapter on exception frames. */
enum encoding { ABSOLUTE, ULEB, U16, U32, U64, SLEB = 9, S16, S32, S64, FROM_HERE = 0x10, FROM_INDEX = 0x30 };
/* clang-format off */
enum operation {
    NOP, SET_LOC, ADVANCE_1, ADVANCE_2, ADVANCE_4, OFFSET_EXTENDED, RESTORE_EXTENDED, UNDEFINED, SAME_VALUE, REGISTER,
    REMEMBER_STATE, RESTORE_STATE, DEF_CFA, DEF_CFA_REGISTER, DEF_CFA_OFFSET, DEF_CFA_EXPRESSION, EXPRESSION,
    OFFSET_EXTENDED_SF, DEF_CFA_SF, DEF_CFA_OFFSET_SF, VAL_OFFSET, VAL_OFFSET_SF, VAL_EXPRESSION,
    NEGATE_RA_STATE = 0x2d, ARGS_SIZE, ADVANCE = 0x40, OFFSET = 0x80, RESTORE = 0xc0,
};
/* clang-format on */
enum { OP_DEREF = 0x06, OP_BREG0 = 0x70, PLT_EXPRESSION_BYTES = 11, MAX_RECORD_BYTES = 1 << 20, MAX_STATES = 8 };

/* Once `failed`, it reads zeros. */
struct cursor {
    struct reader *reader;
    uintptr_t at, end;
    bool failed;
};

struct common_entry {
    uint64_t code_factor, data_factor, return_register;
    unsigned pointer_encoding;
    bool has_augmentation, is_signal_frame;
    struct cursor program;
};

struct state {
    struct frame_rule rule;
    bool is_outermost;
};

struct machine {
    const struct common_entry *common;
    uintptr_t location, pc;
    struct state state, initial, remembered[MAX_STATES];
    unsigned depth;
};

static uint64_t fixed(struct cursor *cursor, size_t size) {
    uint64_t value = 0;
    if (cursor->failed || cursor->at + size > cursor->end || !read_bytes(cursor->reader, cursor->at, size, &value))
        cursor->failed = true;
    cursor->at += size;
    return value;
}

static uint64_t leb128(struct cursor *cursor, bool is_signed) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint64_t byte = fixed(cursor, 1);
        value |= (byte & 0x7f) << shift;
        if (byte & 0x80) continue;
        return is_signed && (byte & 0x40) && shift + 7 < 64 ? value | UINT64_MAX << (shift + 7) : value;
    }
    cursor->failed = true;
    return 0;
}

static uint64_t uleb(struct cursor *cursor) { return leb128(cursor, false); }
static uint64_t sleb(struct cursor *cursor) { return leb128(cursor, true); }

static void skip(struct cursor *cursor, uint64_t bytes) {
    if (bytes > MAX_RECORD_BYTES) cursor->failed = true;
    cursor->at += bytes;
}

static uint64_t encoded(struct cursor *cursor, unsigned encoding) {
    uint64_t base = (encoding & 0x70) == FROM_HERE ? cursor->at : 0;
    switch (encoding & 0x0f) {
    case ULEB:
        return base + uleb(cursor);
    case SLEB:
        return base + sleb(cursor);
    case U16:
        return base + fixed(cursor, 2);
    case S16:
        return base + (uint64_t)(int16_t)fixed(cursor, 2);
    case U32:
        return base + fixed(cursor, 4);
    case S32:
        return base + (uint64_t)(int32_t)fixed(cursor, 4);
    default:
        return base + fixed(cursor, 8);
    }
}

static struct cursor record_at(struct reader *reader, uintptr_t address) {
    struct cursor cursor = {reader, address, address + 4, false};
    uint64_t length = fixed(&cursor, 4);
    cursor.failed |= length > MAX_RECORD_BYTES;
    cursor.end = cursor.at + length;
    return cursor;
}

/* The description of the last function that starts at or before pc, or 0. */
static uintptr_t find_description(struct reader *reader, uintptr_t index, uintptr_t pc) {
    struct cursor cursor = {reader, index, UINTPTR_MAX, false};
    uint64_t version = fixed(&cursor, 1), pointer_encoding = fixed(&cursor, 1), count_encoding = fixed(&cursor, 1);
    if (version != 1 || fixed(&cursor, 1) != (FROM_INDEX | S32)) return 0;
    encoded(&cursor, pointer_encoding);
    uint64_t low = 0, high = (uint32_t)encoded(&cursor, count_encoding);
    uintptr_t table = cursor.at, found = 0;
    while (low < high && !cursor.failed) {
        uint64_t middle = (low + high) / 2;
        cursor.at = table + 8 * middle;
        if (index + encoded(&cursor, S32) <= pc) {
            found = index + encoded(&cursor, S32);
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return cursor.failed ? 0 : found;
}

static struct common_entry read_common_entry(struct reader *reader, uintptr_t address) {
    struct common_entry common = {0};
    struct cursor cursor = record_at(reader, address);
    cursor.failed |= fixed(&cursor, 4) != 0;
    uint64_t version = fixed(&cursor, 1);
    struct cursor letters = cursor;
    while (fixed(&cursor, 1)) {
    }
    common.code_factor = uleb(&cursor);
    common.data_factor = sleb(&cursor);
    common.return_register = version == 1 ? fixed(&cursor, 1) : uleb(&cursor);
    common.has_augmentation = fixed(&letters, 1) == 'z';
    if (common.has_augmentation) {
        uint64_t length = uleb(&cursor);
        struct cursor data = cursor;
        skip(&cursor, length);
        for (uint64_t letter; (letter = fixed(&letters, 1));) {
            if (letter == 'R') common.pointer_encoding = fixed(&data, 1);
            if (letter == 'P') encoded(&data, fixed(&data, 1));
            if (letter == 'L') fixed(&data, 1);
            if (letter == 'S') common.is_signal_frame = true;
        }
    }
    common.program = cursor;
    return common;
}

static void set_saved(struct machine *machine, uint64_t number, uint64_t factored_offset) {
    int32_t offset = (int32_t)(factored_offset * machine->common->data_factor);
    if (number == DWARF_FP) machine->state.rule.fp_at = offset;
    if (number != machine->common->return_register) return;
    machine->state.rule.return_at = offset;
    machine->state.is_outermost = false;
}

static void restore(struct machine *machine, uint64_t number) {
    if (number == DWARF_FP) machine->state.rule.fp_at = machine->initial.rule.fp_at;
    if (number == machine->common->return_register) machine->state.rule.return_at = machine->initial.rule.return_at;
}

static enum frame_base base_of(uint64_t number) {
    return number == DWARF_SP ? BASE_SP : number == DWARF_FP ? BASE_FP : BASE_UNUSABLE;
}

/* Compilers and linkers emit only two expressions: for a realigned stack, and for x86-64's PLT. */
static void follow_expression(struct machine *machine, struct cursor *program) {
    struct frame_rule *rule = &machine->state.rule;
    uint64_t length = uleb(program);
    struct cursor expression = *program;
    skip(program, length);
    uint64_t first = fixed(&expression, 1);
    rule->offset = (int32_t)sleb(&expression);
    rule->base = BASE_UNUSABLE;
    if (first == OP_BREG0 + DWARF_FP && fixed(&expression, 1) == OP_DEREF) rule->base = BASE_BEHIND_FP;
    if (first == OP_BREG0 + DWARF_SP && length == PLT_EXPRESSION_BYTES) {
        rule->base = BASE_SP;
        rule->offset = machine->pc % 16 >= 11 ? 16 : 8;
    }
}

static void advance(struct machine *machine, uint64_t steps) {
    machine->location += steps * machine->common->code_factor;
}

static void execute_on_register(struct machine *machine, struct cursor *program, unsigned operation) {
    struct frame_rule *rule = &machine->state.rule;
    uint64_t number = uleb(program);
    switch (operation) {
    case OFFSET_EXTENDED:
        set_saved(machine, number, uleb(program));
        break;
    case OFFSET_EXTENDED_SF:
        set_saved(machine, number, sleb(program));
        break;
    case RESTORE_EXTENDED:
        restore(machine, number);
        break;
    case SAME_VALUE:
        set_saved(machine, number, 0);
        break;
    case UNDEFINED:
        machine->state.is_outermost |= number == machine->common->return_register;
        break;
    case DEF_CFA:
        rule->base = base_of(number), rule->offset = (int32_t)uleb(program);
        break;
    case DEF_CFA_SF:
        rule->base = base_of(number), rule->offset = (int32_t)(sleb(program) * machine->common->data_factor);
        break;
    case DEF_CFA_REGISTER:
        rule->base = base_of(number);
        break;
    case REGISTER:
    case VAL_OFFSET:
    case VAL_OFFSET_SF:
        uleb(program), set_saved(machine, number, 0);
        break;
    case EXPRESSION:
    case VAL_EXPRESSION:
        skip(program, uleb(program));
        break;
    default:
        program->failed = true;
    }
}

static void execute(struct machine *machine, struct cursor *program, unsigned operation) {
    struct frame_rule *rule = &machine->state.rule;
    switch (operation & 0xc0 ? operation & 0xc0 : operation) {
    case ADVANCE:
        advance(machine, operation & 0x3f);
        break;
    case OFFSET:
        set_saved(machine, operation & 0x3f, uleb(program));
        break;
    case RESTORE:
        restore(machine, operation & 0x3f);
        break;
    case NOP:
    case NEGATE_RA_STATE:
        break;
    case SET_LOC:
        machine->location = encoded(program, machine->common->pointer_encoding);
        break;
    case ADVANCE_1:
        advance(machine, fixed(program, 1));
        break;
    case ADVANCE_2:
        advance(machine, fixed(program, 2));
        break;
    case ADVANCE_4:
        advance(machine, fixed(program, 4));
        break;
    case DEF_CFA_OFFSET:
        rule->offset = (int32_t)uleb(program);
        break;
    case DEF_CFA_OFFSET_SF:
        rule->offset = (int32_t)(sleb(program) * machine->common->data_factor);
        break;
    case DEF_CFA_EXPRESSION:
        follow_expression(machine, program);
        break;
    case ARGS_SIZE:
        uleb(program);
        break;
    case REMEMBER_STATE:
        program->failed |= machine->depth == MAX_STATES;
        if (!program->failed) machine->remembered[machine->depth++] = machine->state;
        break;
    case RESTORE_STATE:
        program->failed |= machine->depth == 0;
        if (!program->failed) machine->state = machine->remembered[--machine->depth];
        break;
    default:
        execute_on_register(machine, program, operation);
    }
}

static bool run(struct machine *machine, struct cursor program) {
    while (!program.failed && program.at < program.end && machine->location <= machine->pc)
        execute(machine, &program, fixed(&program, 1));
    return !program.failed;
}

struct frame_rule frame_rule_at(struct reader *reader, uintptr_t index, uintptr_t pc) {
    const struct frame_rule unknown = {.base = BASE_UNKNOWN};
    uintptr_t address = index ? find_description(reader, index, pc) : 0;
    if (!address) return unknown;
    struct cursor description = record_at(reader, address);
    struct common_entry common = read_common_entry(reader, address + 4 - fixed(&description, 4));
    uintptr_t start = encoded(&description, common.pointer_encoding);
    uint64_t length = encoded(&description, common.pointer_encoding & 0x0f);
    if (common.has_augmentation) skip(&description, uleb(&description));
    if (description.failed || common.program.failed || pc - start >= length) return unknown;
    if (common.is_signal_frame) return (struct frame_rule){.base = BASE_SIGNAL};

    struct machine machine = {.common = &common, .location = start, .pc = pc};
    bool understood = run(&machine, common.program);
    machine.initial = machine.state;
    if (!understood || !run(&machine, description)) return (struct frame_rule){.base = BASE_UNUSABLE};
    return machine.state.is_outermost ? (struct frame_rule){.base = BASE_OUTERMOST} : machine.state.rule;
}
