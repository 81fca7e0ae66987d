/* What epilogue.c and spin_loops.c need to know of a processor's instructions. */
#pragma once
#include "unwind/cursor.h"
#include "unwind/rehearsal.h"

enum flow { GOES_ON, JUMPS, BRANCHES, CALLS, RETURNS, DEAD_END };

/* Decodes one instruction and applies it to the rehearsal. A return leaves its address in DWARF_RETURN. */
enum flow rehearse_instruction(struct rehearsal *rehearsal, struct cursor *code, uintptr_t *target);

/* The registers that an instruction uses, a bit for each. */
struct operands {
    uint64_t read, written;
    bool loads;
};

/* Decodes one instruction. It is a dead end unless it only loads, copies, masks, compares or jumps. */
enum flow decode_watching(struct cursor *code, struct operands *operands, uintptr_t *target);

/* Whether a call instruction ends at the address. `callee` is where it leads, or 0 if the code does not say. */
bool follows_call(struct reader *code, uintptr_t address, uintptr_t *callee);
