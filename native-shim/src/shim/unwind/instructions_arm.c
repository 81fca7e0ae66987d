/* aarch64: branches, and the effect of the instructions that prologues and epilogues use. The masks
 * follow the A64 encodings in Arm's architecture manual, chapter C4. */
#include "unwind/instructions.h"

#if defined(__aarch64__)

static unsigned field(uint32_t word, unsigned low, unsigned bits) { return word >> low & ((1U << bits) - 1); }

static uint64_t signed_field(uint32_t word, unsigned low, unsigned bits) {
    uint64_t sign = UINT64_C(1) << (bits - 1);
    return (field(word, low, bits) ^ sign) - sign;
}

static bool is_direct_call(uint32_t word) { return word >> 26 == 0x25; }
static bool is_call(uint32_t word) { return is_direct_call(word) || (word & 0xfefff000) == 0xd63f0000; }

/* Here 31 is the zero register, and a vector register is of no interest. */
static void transfer(struct rehearsal *rehearsal, uint32_t word, unsigned number, bool is_whole, uint64_t offset) {
    if (!is_whole || field(word, 26, 1) || number == DWARF_SP) return;
    (field(word, 22, 1) ? rehearse_load : rehearse_store)(rehearsal, number, field(word, 5, 5), offset);
}

static void apply_to_memory(struct rehearsal *rehearsal, uint32_t word) {
    enum { AFTERWARDS = 1, BEFOREHAND = 3 };
    unsigned base = field(word, 5, 5), size = field(word, 30, 2), indexing = 0;
    uint64_t offset = 0;
    if ((word & 0x3a000000) == 0x28000000) { /* a pair */
        indexing = field(word, 23, 2);
        offset = signed_field(word, 15, 7) << (2 + (field(word, 26, 1) ? size : size / 2));
        uint64_t first = indexing == AFTERWARDS ? 0 : offset;
        transfer(rehearsal, word, field(word, 0, 5), size == 2, first);
        transfer(rehearsal, word, field(word, 10, 5), size == 2, first + 8);
    } else if ((word & 0x3b200000) == 0x38000000) { /* one, with a signed offset */
        indexing = field(word, 10, 2);
        offset = signed_field(word, 12, 9);
        transfer(rehearsal, word, field(word, 0, 5), size == 3 && !field(word, 23, 1),
                 indexing == AFTERWARDS ? 0 : offset);
    } else if ((word & 0xff800000) == 0xf9000000) { /* one, with a scaled offset */
        transfer(rehearsal, word, field(word, 0, 5), true, (uint64_t)field(word, 10, 12) * 8);
    }
    if (indexing == AFTERWARDS || indexing == BEFOREHAND) rehearse_move(rehearsal, base, base, offset);
}

static void apply(struct rehearsal *rehearsal, uint32_t word) {
    unsigned to = field(word, 0, 5);
    if ((word & 0xbf800000) == 0x91000000) { /* ADD or SUB of a constant, also MOV to or from sp */
        uint64_t amount = (uint64_t)field(word, 10, 12) << (12 * field(word, 22, 1));
        rehearse_move(rehearsal, to, field(word, 5, 5), field(word, 30, 1) ? -amount : amount);
    } else if ((word & 0xffe0ffe0) == 0xaa0003e0 && to != DWARF_SP) { /* MOV */
        rehearse_move(rehearsal, to, field(word, 16, 5), 0);
    } else if ((word & 0xbfe00000) == 0x8b200000 ||
               (word & 0xff800000) == 0x92000000) { /* the others that can set sp */
        rehearse_move(rehearsal, to, NO_REGISTER, 0);
    } else {
        apply_to_memory(rehearsal, word);
    }
}

static enum flow flow_of_branch(uint32_t word, uintptr_t pc, uintptr_t *target) {
    bool is_jump = word >> 26 == 0x05, tests_bit = (word & 0x7e000000) == 0x36000000;
    *target = pc + 4 * (is_jump ? signed_field(word, 0, 26) : signed_field(word, 5, tests_bit ? 14 : 19));
    if (is_jump) return JUMPS;
    return tests_bit || word >> 24 == 0x54 || (word & 0x7e000000) == 0x34000000 ? BRANCHES : GOES_ON;
}

enum flow rehearse_instruction(struct rehearsal *rehearsal, struct cursor *code, uintptr_t *target) {
    uintptr_t pc = code->at;
    uint32_t word = fixed(code, 4);
    enum flow flow = flow_of_branch(word, pc, target);
    if (flow != GOES_ON) return flow;
    if (is_call(word)) return CALLS;
    if (word == 0xd65f03c0 || (word & 0xfffffbff) == 0xd65f0bff) return RETURNS;
    /* A jump to a register, a breakpoint, or padding. */
    if (word >> 25 == 0x6b || word >> 21 == 0x6a1 || word >> 16 == 0) return DEAD_END;
    apply(rehearsal, word);
    return GOES_ON;
}

enum flow decode_watching(struct cursor *code, struct operands *operands, uintptr_t *target) {
    uintptr_t pc = code->at;
    uint32_t word = fixed(code, 4);
    uint64_t first = UINT64_C(1) << field(word, 0, 5), second = UINT64_C(1) << field(word, 5, 5);
    enum flow flow = flow_of_branch(word, pc, target);
    *operands = (struct operands){0};
    if (flow != GOES_ON) return flow;
    if ((word & 0x3fc00000) == 0x39400000 || (word & 0x3ffffc00) == 0x08dffc00) { /* LDR or LDAR */
        *operands = (struct operands){.read = second, .written = first, .loads = true};
    } else if ((word & 0x7f80001f) == 0x7100001f || (word & 0x7f80001f) == 0x7200001f) { /* CMP or TST of a constant */
        operands->read = second;
    } else if ((word & 0x7f20001f) == 0x6b00001f) { /* CMP of two registers */
        operands->read = second | UINT64_C(1) << field(word, 16, 5);
    } else if ((word & 0xfffff01f) != 0xd503201f) { /* a hint, such as NOP */
        return DEAD_END;
    }
    return GOES_ON;
}

bool follows_call(struct reader *reader, uintptr_t address, uintptr_t *callee) {
    enum { ADRP_X16_MASK = 0x1f00001f, ADRP_X16 = 0x10000010 };
    uint64_t word, first = 0;
    if (address % 4 || !read_bytes(reader, address - 4, 4, &word) || !is_call(word)) return false;
    *callee = is_direct_call(word) ? address - 4 + 4 * signed_field(word, 0, 26) : 0;
    /* That is how a PLT entry begins, and it may lead anywhere. */
    if (*callee && read_bytes(reader, *callee, 4, &first) && (first & ADRP_X16_MASK) == ADRP_X16) *callee = 0;
    return true;
}

#endif
