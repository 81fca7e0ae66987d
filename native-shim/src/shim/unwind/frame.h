/* The registers of one frame during a walk, by their DWARF numbers. Only an interrupted frame has them all. */
#pragma once
#include "platform/kernel.h"

#if defined(__x86_64__)
enum { DWARF_RETURN = 16, REGISTERS = 17 };
#else
enum { DWARF_RETURN = 30, REGISTERS = 32 };
#endif

/* Strips aarch64's pointer authentication too. */
#define ADDRESS_MASK ((UINT64_C(1) << MODULE_SHIFT) - 1)

struct frame {
    uintptr_t pc, values[REGISTERS];
    uint32_t known; /* a bit for each register */
};

static inline uintptr_t sp_of(const struct frame *frame) { return frame->values[DWARF_SP]; }

static inline bool get_register(const struct frame *frame, uint64_t number, uintptr_t *value) {
    if (number >= REGISTERS || !(frame->known >> number & 1)) return false;
    *value = frame->values[number];
    return true;
}

static inline void set_register(struct frame *frame, unsigned number, uintptr_t value) {
    frame->values[number] = value;
    frame->known |= 1U << number;
}

static inline void forget_register(struct frame *frame, unsigned number) { frame->known &= ~(1U << number); }

/* The return address is used up: a caller that saved none of its own must not return to itself. */
static inline bool return_to(struct frame *frame, uintptr_t address) {
    frame->pc = address & ADDRESS_MASK;
    forget_register(frame, DWARF_RETURN);
    return frame->pc != 0;
}

static inline struct frame frame_of(struct registers registers) {
    struct frame frame = {.pc = registers.pc};
    set_register(&frame, DWARF_SP, registers.sp);
    set_register(&frame, DWARF_FP, registers.fp);
    if (registers.link) set_register(&frame, DWARF_RETURN, registers.link);
    return frame;
}

static inline struct registers registers_in(const struct frame *frame) {
    struct registers registers = {.pc = frame->pc, .sp = sp_of(frame), .fp = frame->values[DWARF_FP]};
    get_register(frame, DWARF_RETURN, &registers.link);
    return registers;
}

static inline struct frame interrupted_frame(const ucontext_t *context) {
    struct frame frame = frame_of(registers_of(context));
#if defined(__x86_64__)
    static const uint8_t SLOTS[] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP,
                                    REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};
    for (unsigned i = 0; i < COUNT_OF(SLOTS); i++) set_register(&frame, i, context->uc_mcontext.gregs[SLOTS[i]]);
#else
    for (unsigned i = 0; i < DWARF_SP; i++) set_register(&frame, i, context->uc_mcontext.regs[i]);
#endif
    return frame;
}
