/* Reads .eh_frame: how to find the caller of the function at an address. Async-signal-safe, and safe on any bytes. */
#pragma once
#include "platform/memory.h"
#include "unwind/frame.h"

enum frame_base {
    BASE_UNKNOWN,    /* no table that makes sense covers the address */
    BASE_OUTERMOST,  /* there is no caller */
    BASE_SIGNAL,     /* a signal trampoline */
    BASE_REGISTER,   /* the frame's address is a register plus `offset` */
    BASE_EXPRESSION, /* it is the value of `expression` */
};

/* Where the caller's value of a register is. An offset counts from the frame's address. */
enum recovery { UNCHANGED, LOST, AT_OFFSET, IS_OFFSET, IN_REGISTER, AT_EXPRESSION, IS_EXPRESSION };
enum { RULE_VALUE_BITS = 29 };

/* Packed, since each thread keeps hundreds of rules. */
struct register_rule {
    unsigned how : 3;
    int value : RULE_VALUE_BITS;
};

struct frame_rule {
    uintptr_t description; /* the function's record; an expression is named by its distance from there */
    int32_t offset, expression;
    enum frame_base base;
    uint8_t base_register, return_register;
    uint32_t changed; /* a bit for each register that is not UNCHANGED */
    struct register_rule saved[REGISTERS];
};

/* `index` is the address of the module's .eh_frame_hdr. */
struct frame_rule frame_rule_at(struct reader *reader, uintptr_t index, uintptr_t pc);

/* False if the rule needs a register or memory that is not there, or leads down the stack. */
bool apply_rule(struct reader *stack, const struct frame_rule *rule, const struct frame *frame, struct frame *caller);
