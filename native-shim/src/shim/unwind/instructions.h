/* What epilogue.c needs to know of a processor's instructions. */
#pragma once
#include "unwind/cursor.h"
#include "unwind/rehearsal.h"

enum flow { GOES_ON, JUMPS, BRANCHES, CALLS, RETURNS, DEAD_END };

/* Decodes one instruction and applies it to the rehearsal. A return leaves its address in DWARF_RETURN. */
enum flow rehearse_instruction(struct rehearsal *rehearsal, struct cursor *code, uintptr_t *target);

/* Whether a call instruction ends at the address. `callee` is where it leads, or 0 if the code does not say. */
bool follows_call(struct reader *code, uintptr_t address, uintptr_t *callee);
