/* What epilogue.c needs to know of a processor's instructions. */
#pragma once
#include "cursor.h"
#include "frame.h"

/* In place of a register: a source whose value is not known, or a result that nobody needs. */
enum { NO_REGISTER = REGISTERS };

enum flow { GOES_ON, JUMPS, BRANCHES, CALLS, RETURNS, DEAD_END };

struct rehearsal;

/* Decodes one instruction and applies it by the functions below. A return leaves its address in DWARF_RETURN. */
enum flow rehearse_instruction(struct rehearsal *rehearsal, struct cursor *code, uintptr_t *target);

/* to = from + offset; to = the word at base + offset; the word at base + offset = from. */
void rehearse_move(struct rehearsal *rehearsal, unsigned to, unsigned from, uint64_t offset);
void rehearse_load(struct rehearsal *rehearsal, unsigned to, unsigned base, uint64_t offset);
void rehearse_store(struct rehearsal *rehearsal, unsigned from, unsigned base, uint64_t offset);
