/* A stack machine for the operations that unwind rules may use. Hand-written assembly needs them to say where its frame
 * is. */
#include "unwind/expression.h"

#include "unwind/cursor.h"

/* From DWARF 5, section 7.7.1: those that section 6.4.2 allows in unwind rules. */
/* clang-format off */
enum operation {
    ADDR = 0x03, DEREF = 0x06, CONST1U = 0x08, CONST8S = 0x0f, CONSTU, CONSTS, DUP, DROP, OVER, PICK, SWAP, ROT,
    ABS = 0x19, AND, DIV, MINUS, MOD, MUL, NEG, NOT, OR, PLUS, PLUS_UCONST, SHL, SHR, SHRA, XOR, BRA, EQ, GE, GT, LE, LT,
    NE, SKIP, LIT0, BREG0 = 0x70, BREGX = 0x92, DEREF_SIZE = 0x94, NOP = 0x96,
};
/* clang-format on */
enum { IN_A_FAMILY = 32, MAX_DEPTH = 16, MAX_OPERATIONS = 256 };

struct machine {
    struct cursor code;
    struct reader *memory;
    const struct frame *frame;
    uint64_t stack[MAX_DEPTH];
    unsigned depth;
};

static uint64_t fail(struct machine *machine) {
    machine->code.failed = true;
    return 0;
}

static void push(struct machine *machine, uint64_t value) {
    if (machine->depth < MAX_DEPTH)
        machine->stack[machine->depth++] = value;
    else
        fail(machine);
}

static uint64_t pop(struct machine *machine) {
    return machine->depth ? machine->stack[--machine->depth] : fail(machine);
}

static uint64_t peek(struct machine *machine, uint64_t below_top) {
    return below_top < machine->depth ? machine->stack[machine->depth - 1 - below_top] : fail(machine);
}

/* Moves the top entry under the next `count`. */
static void sink(struct machine *machine, unsigned count) {
    uint64_t top = peek(machine, 0);
    for (unsigned i = 0; i < count && count < machine->depth; i++) {
        machine->stack[machine->depth - 1 - i] = machine->stack[machine->depth - 2 - i];
        machine->stack[machine->depth - 2 - i] = top;
    }
    machine->code.failed |= count >= machine->depth;
}

static uint64_t load(struct machine *machine, uint64_t size) {
    uint64_t value;
    return size && size <= sizeof value && read_bytes(machine->memory, pop(machine), size, &value) ? value
                                                                                                   : fail(machine);
}

static uint64_t register_and_offset(struct machine *machine, uint64_t number) {
    uintptr_t value = machine->frame->pc; /* which x86-64's PLT asks for by the return address's number */
    if (!get_register(machine->frame, number, &value) && number != DWARF_RETURN) fail(machine);
    return value + sleb(&machine->code);
}

static uint64_t combine(struct machine *machine, unsigned operation) {
    uint64_t b = pop(machine), a = pop(machine);
    /* clang-format off */
    switch (operation) {
    case AND: return a & b;
    case OR: return a | b;
    case XOR: return a ^ b;
    case PLUS: return a + b;
    case MINUS: return a - b;
    case MUL: return a * b;
    case DIV: return b == UINT64_MAX ? -a : b ? (uint64_t)((int64_t)a / (int64_t)b) : fail(machine);
    case MOD: return b ? a % b : fail(machine);
    case SHL: return b < 64 ? a << b : 0;
    case SHR: return b < 64 ? a >> b : 0;
    case SHRA: return (int64_t)a >> (b < 64 ? b : 63);
    case EQ: return a == b;
    case NE: return a != b;
    case GE: return (int64_t)a >= (int64_t)b;
    case GT: return (int64_t)a > (int64_t)b;
    case LE: return (int64_t)a <= (int64_t)b;
    case LT: return (int64_t)a < (int64_t)b;
    default: return fail(machine);
    }
    /* clang-format on */
}

/* Of an operation that ends by pushing one value. */
static uint64_t value_of(struct machine *machine, unsigned operation) {
    struct cursor *code = &machine->code;
    if (operation - LIT0 < IN_A_FAMILY) return operation - LIT0;
    if (operation - BREG0 < IN_A_FAMILY) return register_and_offset(machine, operation - BREG0);
    if (operation >= CONST1U && operation <= CONST8S)
        return (operation & 1 ? fixed_signed : fixed)(code, 1U << (operation - CONST1U) / 2);
    /* clang-format off */
    switch (operation) {
    case ADDR: return fixed(code, sizeof(void *));
    case CONSTU: return uleb(code);
    case CONSTS: return sleb(code);
    case BREGX: return register_and_offset(machine, uleb(code));
    case DEREF: return load(machine, sizeof(void *));
    case DEREF_SIZE: return load(machine, fixed(code, 1));
    case DUP: return peek(machine, 0);
    case OVER: return peek(machine, 1);
    case PICK: return peek(machine, fixed(code, 1));
    case ABS: return (int64_t)peek(machine, 0) < 0 ? -pop(machine) : pop(machine);
    case NEG: return -pop(machine);
    case NOT: return ~pop(machine);
    case PLUS_UCONST: return pop(machine) + uleb(code);
    default: return combine(machine, operation);
    }
    /* clang-format on */
}

static void execute(struct machine *machine, unsigned operation) {
    if (operation == SKIP || operation == BRA) {
        uint64_t distance = fixed_signed(&machine->code, 2);
        if (operation == SKIP || pop(machine)) machine->code.at += distance;
    } else if (operation == SWAP || operation == ROT) {
        sink(machine, operation == SWAP ? 1 : 2);
    } else if (operation == DROP) {
        pop(machine);
    } else if (operation != NOP) {
        push(machine, value_of(machine, operation));
    }
}

bool evaluate(uintptr_t address, struct reader *memory, const struct frame *frame, const uintptr_t *pushed,
              uintptr_t *result) {
    struct reader tables = {0};
    struct machine machine = {.code = {&tables, address, UINTPTR_MAX, false}, .memory = memory, .frame = frame};
    uint64_t length = uleb(&machine.code);
    machine.code.end = machine.code.at + length;
    if (pushed) push(&machine, *pushed);
    for (unsigned done = 0; done < MAX_OPERATIONS && !machine.code.failed && machine.code.at < machine.code.end; done++)
        execute(&machine, fixed(&machine.code, 1));
    *result = pop(&machine);
    return !machine.code.failed && machine.code.at == machine.code.end;
}
