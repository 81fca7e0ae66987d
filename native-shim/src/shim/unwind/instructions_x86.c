/* x86-64: the length of any instruction, and the effect of those that prologues and epilogues use.
 * The tables follow the opcode maps in volume 2, appendix A, of Intel's manual. */
#include "unwind/instructions.h"

#if defined(__x86_64__)

/* What follows each opcode. m: a ModRM operand; b, w, z, v, q: an immediate of 1, 2, 2 or 4, 2 to 8, or 8 bytes;
 * B, Z: an operand and then such an immediate; p: it is a prefix; x: it traps, or is no part of a function. */
static const char ONE_BYTE[] = "mmmmbzxxmmmmbzx.mmmmbzxxmmmmbzxx"
                               "mmmmbzpxmmmmbzpxmmmmbzpxmmmmbzpx"
                               "pppppppppppppppp................"
                               "xx.mppppzZbBxxxxbbbbbbbbbbbbbbbb"
                               "BZxBmmmmmmmmmmmm..........x....."
                               "qqqq....bz......bbbbbbbbvvvvvvvv"
                               "BBw...BZx.xxxxxxmmmmxxx.mmmmmmmm"
                               "bbbbxxxxzzxbxxxxpxppx.mm......mm";
static const char AFTER_0F[] = "mmmmx.xxxxxxxm.Bmmmmmmmmmmmmmmmm"
                               "xxxxxxxxmmmmmmmmx.x.xxxx.x.xxxxx"
                               "mmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmm"
                               "mmmmmmmmmmmmmmmmBBBBmmm.mmmmmmmm"
                               "zzzzzzzzzzzzzzzzmmmmmmmmmmmmmmmm"
                               "xx.mBmxxxxxmBmmmmmmmmmmmmxBmmmmm"
                               "mmBmBBBm........mmmmmmmmmmmmmmmm"
                               "mmmmmmmmmmmmmmmmmmmmmmmmmmmmmmmx";
_Static_assert(sizeof ONE_BYTE == 257 && sizeof AFTER_0F == 257, "one letter for each opcode");

static const uint8_t DWARF_NUMBER[] = {0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15};

enum { REX_B = 1, REX_X = 2, REX_R = 4, REX_W = 8, WORD = 8 };
enum map { MAP_ONE_BYTE, MAP_0F, MAP_0F38, MAP_0F3A };
/* What the middle of the ModRM byte selects after the opcodes 81 and 83, and after FF. */
enum { GROUP_ADD = 0, GROUP_SUB = 5, GROUP_CMP = 7, GROUP_CALL = 2, GROUP_JUMP = 4, GROUP_PUSH = 6 };

struct instruction {
    unsigned map, opcode, rex, group;
    bool is_short, is_relative; /* it has 16-bit operands; its address counts from the next instruction */
    unsigned reg, rm, base;     /* DWARF's numbers: `rm` if the operand is a register, `base` if it is base + offset */
    uint64_t offset, immediate;
    uint64_t addressing; /* a bit for each register in its address */
};

static unsigned register_named(unsigned bits, bool is_extended) { return DWARF_NUMBER[(bits & 7) + 8 * is_extended]; }

static void decode_operand(struct cursor *code, struct instruction *it) {
    unsigned modrm = fixed(code, 1), mode = modrm >> 6, base = modrm & 7;
    it->group = modrm >> 3 & 7;
    it->reg = register_named(it->group, it->rex & REX_R);
    if (mode == 3) {
        it->rm = register_named(base, it->rex & REX_B);
        return;
    }
    bool has_index = false;
    it->is_relative = mode == 0 && base == 5;
    if (base == 4) {
        unsigned sib = fixed(code, 1);
        has_index = (sib >> 3 & 7) != 4 || it->rex & REX_X;
        if (has_index) it->addressing = UINT64_C(1) << register_named(sib >> 3, it->rex & REX_X);
        base = sib & 7;
    }
    bool has_base = mode != 0 || base != 5;
    if (has_base) it->addressing |= UINT64_C(1) << register_named(base, it->rex & REX_B);
    if (has_base && !has_index) it->base = register_named(base, it->rex & REX_B);
    it->offset = fixed_signed(code, mode == 1 ? 1 : mode == 2 || !has_base ? 4 : 0);
}

/* Returns its letter, as in the tables. */
static char decode_opcode(struct cursor *code, struct instruction *it) {
    enum { ESCAPE = 0x0f, VEX3 = 0xc4, VEX2 = 0xc5, EVEX = 0x62, MAX_PREFIXES = 14 };
    unsigned byte = fixed(code, 1);
    for (unsigned i = 0; ONE_BYTE[byte] == 'p' && i < MAX_PREFIXES; i++, byte = fixed(code, 1)) {
        it->rex = byte >> 4 == 4 ? byte : 0;
        it->is_short |= byte == 0x66;
    }
    if (byte == VEX2 || byte == VEX3 || byte == EVEX) {
        unsigned payload = fixed(code, byte == VEX2 ? 1 : byte == VEX3 ? 2 : 3);
        it->map = byte == VEX2 ? MAP_0F : payload & 7;
        it->opcode = fixed(code, 1);
        if (it->map == MAP_ONE_BYTE) return 'x';
    } else if (byte == ESCAPE) {
        byte = fixed(code, 1);
        it->map = byte == 0x38 ? MAP_0F38 : byte == 0x3a ? MAP_0F3A : MAP_0F;
        it->opcode = it->map == MAP_0F ? byte : fixed(code, 1);
    } else {
        it->opcode = byte;
        return ONE_BYTE[byte];
    }
    if (it->map == MAP_0F) return AFTER_0F[it->opcode];
    return it->map == MAP_0F3A ? 'B' : 'm';
}

static size_t immediate_bytes(const struct instruction *it, char form) {
    size_t usual = it->is_short && !(it->rex & REX_W) ? 2 : 4;
    /* Of this group, only TEST has one. */
    if (it->map == MAP_ONE_BYTE && (it->opcode | 1) == 0xf7) return it->group > 1 ? 0 : it->opcode & 1 ? usual : 1;
    if (form == 'q' || (form == 'v' && it->rex & REX_W)) return 8;
    if (form == 'z' || form == 'Z' || form == 'v') return usual;
    return form == 'w' ? 2 : form == 'b' || form == 'B';
}

static bool decode(struct cursor *code, struct instruction *it) {
    *it = (struct instruction){.reg = NO_REGISTER, .rm = NO_REGISTER, .base = NO_REGISTER};
    char form = decode_opcode(code, it);
    if (form == 'm' || form == 'B' || form == 'Z') decode_operand(code, it);
    it->immediate = fixed_signed(code, immediate_bytes(it, form));
    return form != 'x' && form != 'p' && !code->failed;
}

static bool is_group(const struct instruction *it, unsigned group) {
    return it->map == MAP_ONE_BYTE && it->opcode == 0xff && it->group == group;
}

static void push(struct rehearsal *rehearsal, unsigned from) {
    rehearse_store(rehearsal, from, DWARF_SP, -WORD);
    rehearse_move(rehearsal, DWARF_SP, DWARF_SP, -WORD);
}

static void pop(struct rehearsal *rehearsal, unsigned to) {
    rehearse_load(rehearsal, to, DWARF_SP, 0);
    if (to != DWARF_SP) rehearse_move(rehearsal, DWARF_SP, DWARF_SP, WORD);
}

/* Narrower operations cannot carry a pointer, and code does not spoil a register that it needs in order to return. */
static void apply_to_words(struct rehearsal *rehearsal, const struct instruction *it) {
    enum { STORE_OR_COPY = 0x89, LOAD_OR_COPY = 0x8b, LEA = 0x8d, XCHG = 0x87, FIRST_CMP = 0x38 };
    unsigned opcode = it->opcode;
    if (opcode == STORE_OR_COPY) {
        rehearse_store(rehearsal, it->reg, it->base, it->offset);
        rehearse_move(rehearsal, it->rm, it->reg, 0);
    } else if (opcode == LOAD_OR_COPY && it->rm == NO_REGISTER) {
        rehearse_load(rehearsal, it->reg, it->base, it->offset);
    } else if (opcode == LOAD_OR_COPY || opcode == LEA) {
        rehearse_move(rehearsal, it->reg, opcode == LEA ? it->base : it->rm, it->offset);
    } else if ((opcode == 0x81 || opcode == 0x83) && it->group != GROUP_CMP) {
        unsigned from = it->group == GROUP_ADD || it->group == GROUP_SUB ? it->rm : NO_REGISTER;
        rehearse_move(rehearsal, it->rm, from, it->group == GROUP_SUB ? -it->immediate : it->immediate);
    } else if (opcode < FIRST_CMP) {
        rehearse_move(rehearsal, opcode & 2 ? it->reg : it->rm, NO_REGISTER, 0);
    } else if (opcode == XCHG) {
        rehearse_move(rehearsal, it->reg, NO_REGISTER, 0);
        rehearse_move(rehearsal, it->rm, NO_REGISTER, 0);
    }
}

static void apply(struct rehearsal *rehearsal, const struct instruction *it) {
    enum { PUSH = 0x50, POP = 0x58, PUSH_FLAGS = 0x9c, POP_FLAGS = 0x9d, POP_OPERAND = 0x8f, LEAVE = 0xc9 };
    unsigned opcode = it->opcode;
    if ((opcode & ~7U) == PUSH) {
        push(rehearsal, register_named(opcode, it->rex & REX_B));
    } else if ((opcode & ~7U) == POP) {
        pop(rehearsal, register_named(opcode, it->rex & REX_B));
    } else if (opcode == 0x68 || opcode == 0x6a || opcode == PUSH_FLAGS || is_group(it, GROUP_PUSH)) {
        push(rehearsal, it->rm);
    } else if (opcode == POP_FLAGS || opcode == POP_OPERAND) {
        pop(rehearsal, it->rm);
    } else if (opcode == LEAVE) {
        rehearse_move(rehearsal, DWARF_SP, DWARF_FP, 0);
        pop(rehearsal, DWARF_FP);
    } else if (it->rex & REX_W) {
        apply_to_words(rehearsal, it);
    }
}

enum { CALL = 0xe8, JUMP = 0xe9, SHORT_JUMP = 0xeb, RETURN_AND_POP = 0xc2, RETURN = 0xc3 };

enum flow rehearse_instruction(struct rehearsal *rehearsal, struct cursor *code, uintptr_t *target) {
    struct instruction it;
    if (!decode(code, &it)) return DEAD_END;
    *target = code->at + it.immediate;
    if (it.map != MAP_ONE_BYTE) return it.map == MAP_0F && it.opcode >> 4 == 8 ? BRANCHES : GOES_ON;
    if (it.opcode >> 4 == 7 || (it.opcode & ~3U) == 0xe0) return BRANCHES;
    if (it.opcode == JUMP || it.opcode == SHORT_JUMP) return JUMPS;
    if (it.opcode == CALL || is_group(&it, GROUP_CALL)) return CALLS;
    /* A jump through an import is a tail call. Any other may be a switch. */
    if (is_group(&it, GROUP_JUMP) && !it.is_relative) return DEAD_END;
    if (it.opcode == RETURN || it.opcode == RETURN_AND_POP || is_group(&it, GROUP_JUMP)) {
        pop(rehearsal, DWARF_RETURN);
        rehearse_move(rehearsal, DWARF_SP, DWARF_SP, (uint16_t)it.immediate);
        return RETURNS;
    }
    apply(rehearsal, &it);
    return GOES_ON;
}

enum flow decode_watching(struct cursor *code, struct operands *operands, uintptr_t *target) {
    enum { CMP = 0x38, CMP_AX = 0x3c, TEST = 0x84, TEST_AX = 0xa8, COPY = 0x88, LOAD = 0x8a, LOAD_SIGNED = 0x63 };
    enum { GROUP_AND = 4, AND_AX = 0x24, WITH_CONSTANT = 0x80, TEST_CONSTANT = 0xf6, NOP = 0x90, LONG_NOP = 0x1f };
    struct instruction it;
    if (!decode(code, &it) || it.map > MAP_0F) return DEAD_END;
    *target = code->at + it.immediate;
    *operands = (struct operands){0};
    bool is_plain = it.map == MAP_ONE_BYTE, is_register = it.rm != NO_REGISTER;
    if (it.opcode >> 4 == (is_plain ? 7 : 8)) return BRANCHES;
    if (is_plain && (it.opcode == JUMP || it.opcode == SHORT_JUMP)) return JUMPS;
    if (is_plain ? it.opcode == NOP && !it.rex : it.opcode == LONG_NOP) return GOES_ON;
    unsigned pair = it.opcode & ~1U; /* the lowest bit gives the width */
    if (is_plain && (pair == CMP_AX || pair == TEST_AX || pair == AND_AX)) {
        *operands = (struct operands){.read = 1, .written = pair == AND_AX};
        return GOES_ON;
    }
    uint64_t reg = UINT64_C(1) << it.reg, rm = is_register ? UINT64_C(1) << it.rm : it.addressing;
    bool has_constant = is_plain && (it.opcode & ~3U) == WITH_CONSTANT;
    *operands = (struct operands){.read = rm, .loads = !is_register};
    if (is_plain ? pair == LOAD || it.opcode == LOAD_SIGNED : (pair & ~8U) == 0xb6) {
        operands->written = reg;
    } else if (is_plain && ((it.opcode & ~3U) == CMP || pair == TEST)) {
        operands->read |= reg;
    } else if (is_plain && pair == COPY && is_register) {
        *operands = (struct operands){.read = reg, .written = rm};
    } else if (has_constant && it.group == GROUP_AND && is_register) {
        operands->written = rm;
    } else if (has_constant ? it.group != GROUP_CMP : !is_plain || pair != TEST_CONSTANT || it.group) {
        return DEAD_END;
    }
    return GOES_ON;
}

/* Where the PLT entry at the address leads, or else the address. */
static uintptr_t behind_import(struct reader *reader, uintptr_t address) {
    enum { ENDBR = 0x1e };
    struct cursor code = {reader, address, UINTPTR_MAX, false};
    struct instruction it;
    if (decode(&code, &it) && it.map == MAP_0F && it.opcode == ENDBR) decode(&code, &it);
    if (is_group(&it, GROUP_JUMP) && it.is_relative) read_word(reader, code.at + it.offset, &address);
    return address;
}

bool follows_call(struct reader *reader, uintptr_t address, uintptr_t *callee) {
    static const uint8_t LENGTHS[] = {5, 2, 3, 6, 4, 7}; /* without prefixes, the commonest first */
    for (size_t i = 0; i < COUNT_OF(LENGTHS); i++) {
        struct cursor code = {reader, address - LENGTHS[i], address, false};
        struct instruction it;
        if (!decode(&code, &it) || code.at != address) continue;
        bool is_direct = it.map == MAP_ONE_BYTE && it.opcode == CALL;
        *callee = is_direct ? behind_import(reader, address + it.immediate) : 0;
        if (is_direct || is_group(&it, GROUP_CALL)) return true;
    }
    return false;
}

#endif
