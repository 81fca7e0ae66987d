/* Finds a function's entry in .eh_frame, runs its small program up to the address, and applies the resulting rule to a
 * frame. */
#include "unwind/cfi.h"

#include "unwind/cursor.h"
#include "unwind/expression.h"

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
enum { MAX_RECORD_BYTES = 1 << 20, MAX_STATES = 8 };

struct common_entry {
    uint64_t code_factor, data_factor, return_register;
    unsigned pointer_encoding;
    bool has_augmentation, is_signal_frame;
    struct cursor program;
};

struct machine {
    const struct common_entry *common;
    uintptr_t location, pc;
    struct frame_rule rule, initial, remembered[MAX_STATES];
    unsigned depth;
};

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

static void set_rule(struct machine *machine, uint64_t number, enum recovery how, uint64_t value) {
    if (number >= REGISTERS) return;
    bool fits = value + (1U << (RULE_VALUE_BITS - 1)) < 1U << RULE_VALUE_BITS;
    machine->rule.saved[number] = (struct register_rule){fits ? how : LOST, fits ? (int)value : 0};
}

static void set_saved(struct machine *machine, uint64_t number, uint64_t factored_offset) {
    set_rule(machine, number, AT_OFFSET, factored_offset * machine->common->data_factor);
}

static void restore(struct machine *machine, uint64_t number) {
    if (number < REGISTERS) machine->rule.saved[number] = machine->initial.saved[number];
}

/* Returns where the expression lies, as a rule names it. */
static uint64_t pass_expression(const struct machine *machine, struct cursor *program) {
    uint64_t distance = program->at - machine->rule.description;
    skip(program, uleb(program));
    return distance;
}

static void set_base(struct frame_rule *rule, uint64_t number) {
    rule->base = number < REGISTERS ? BASE_REGISTER : BASE_UNKNOWN;
    rule->base_register = (uint8_t)number;
}

static void advance(struct machine *machine, uint64_t steps) {
    machine->location += steps * machine->common->code_factor;
}

static void execute_on_register(struct machine *machine, struct cursor *program, unsigned operation) {
    struct frame_rule *rule = &machine->rule;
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
        set_rule(machine, number, UNCHANGED, 0);
        break;
    case UNDEFINED:
        set_rule(machine, number, LOST, 0);
        break;
    case DEF_CFA:
        set_base(rule, number), rule->offset = (int32_t)uleb(program);
        break;
    case DEF_CFA_SF:
        set_base(rule, number), rule->offset = (int32_t)(sleb(program) * machine->common->data_factor);
        break;
    case DEF_CFA_REGISTER:
        set_base(rule, number);
        break;
    case REGISTER:
        set_rule(machine, number, IN_REGISTER, uleb(program));
        break;
    case VAL_OFFSET:
        set_rule(machine, number, IS_OFFSET, uleb(program) * machine->common->data_factor);
        break;
    case VAL_OFFSET_SF:
        set_rule(machine, number, IS_OFFSET, sleb(program) * machine->common->data_factor);
        break;
    case EXPRESSION:
        set_rule(machine, number, AT_EXPRESSION, pass_expression(machine, program));
        break;
    case VAL_EXPRESSION:
        set_rule(machine, number, IS_EXPRESSION, pass_expression(machine, program));
        break;
    default:
        program->failed = true;
    }
}

static void execute(struct machine *machine, struct cursor *program, unsigned operation) {
    struct frame_rule *rule = &machine->rule;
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
        rule->base = BASE_EXPRESSION;
        rule->expression = (int32_t)pass_expression(machine, program);
        break;
    case ARGS_SIZE:
        uleb(program);
        break;
    case REMEMBER_STATE:
        program->failed |= machine->depth == MAX_STATES;
        if (!program->failed) machine->remembered[machine->depth++] = machine->rule;
        break;
    case RESTORE_STATE:
        program->failed |= machine->depth == 0;
        if (!program->failed) machine->rule = machine->remembered[--machine->depth];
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

    struct machine machine = {.common = &common, .location = start, .pc = pc, .rule.description = address};
    bool understood = common.return_register < REGISTERS && run(&machine, common.program);
    machine.initial = machine.rule;
    if (!understood || !run(&machine, description)) return unknown;
    struct frame_rule *rule = &machine.rule;
    rule->return_register = (uint8_t)common.return_register;
    if (rule->saved[rule->return_register].how == LOST) rule->base = BASE_OUTERMOST;
    for (unsigned number = 0; number < REGISTERS; number++)
        if (rule->saved[number].how != UNCHANGED) rule->changed |= 1U << number;
    return *rule;
}

static bool recover(struct reader *stack, const struct frame_rule *rule, struct register_rule saved,
                    const struct frame *frame, uintptr_t address, uintptr_t *value) {
    switch (saved.how) {
    case AT_OFFSET:
        return read_word(stack, address + saved.value, value);
    case IS_OFFSET:
        *value = address + saved.value;
        return true;
    case IN_REGISTER:
        return get_register(frame, saved.value, value);
    case AT_EXPRESSION:
        return evaluate(rule->description + saved.value, stack, frame, &address, value) &&
               read_word(stack, *value, value);
    case IS_EXPRESSION:
        return evaluate(rule->description + saved.value, stack, frame, &address, value);
    default:
        return false;
    }
}

static bool find_frame_address(struct reader *stack, const struct frame_rule *rule, const struct frame *frame,
                               uintptr_t *address) {
    if (rule->base == BASE_EXPRESSION)
        return evaluate(rule->description + rule->expression, stack, frame, NULL, address);
    if (rule->base != BASE_REGISTER || !get_register(frame, rule->base_register, address)) return false;
    *address += rule->offset;
    return true;
}

bool apply_rule(struct reader *stack, const struct frame_rule *rule, const struct frame *frame, struct frame *caller) {
    if (rule->base == BASE_SIGNAL) {
        const ucontext_t *context = context_in_signal_frame(sp_of(frame));
        if (sp_of(frame) % sizeof(void *) || !can_read(stack, (uintptr_t)context, sizeof *context)) return false;
        *caller = interrupted_frame(context);
        return true;
    }
    uintptr_t address;
    if (!find_frame_address(stack, rule, frame, &address)) return false;
    if (address < sp_of(frame) || (address == sp_of(frame) && rule->saved[rule->return_register].how == AT_OFFSET))
        return false;
    *caller = *frame;
    set_register(caller, DWARF_SP, address);
    for (uint32_t left = rule->changed; left; left &= left - 1) {
        unsigned number = __builtin_ctz(left);
        uintptr_t value;
        if (recover(stack, rule, rule->saved[number], frame, address, &value))
            set_register(caller, number, value);
        else if (number != DWARF_SP)
            forget_register(caller, number);
    }
    uintptr_t pc;
    return get_register(caller, rule->return_register, &pc) && return_to(caller, pc);
}
