/* Reads .eh_frame: how to find the caller of the function at an address. Async-signal-safe, and safe on any bytes. */
#pragma once
#include "memory.h"

enum frame_base {
    BASE_UNKNOWN,   /* no table covers the address */
    BASE_UNUSABLE,  /* the table needs a register or an expression that we do not follow */
    BASE_OUTERMOST, /* there is no caller */
    BASE_SIGNAL,    /* a signal trampoline */
    BASE_SP,        /* the frame's address is a register plus `offset` */
    BASE_FP,
    BASE_BEHIND_FP, /* it is stored at the frame pointer plus `offset`, as in functions that realign the stack */
};

/* Saved values lie at these distances from the frame's address; 0 means that the register still holds it. */
struct frame_rule {
    int32_t offset, return_at, fp_at;
    enum frame_base base;
};

/* `index` is the address of the module's .eh_frame_hdr. */
struct frame_rule frame_rule_at(struct reader *reader, uintptr_t index, uintptr_t pc);
