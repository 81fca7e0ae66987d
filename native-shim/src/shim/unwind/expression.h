/* Evaluates the DWARF expressions of unwind rules. Async-signal-safe, and safe on any bytes. */
#pragma once
#include "platform/memory.h"
#include "unwind/frame.h"

/* The expression at `address` begins with its length. `pushed`, unless NULL, is on its stack at the start. */
bool evaluate(uintptr_t address, struct reader *memory, const struct frame *frame, const uintptr_t *pushed,
              uintptr_t *result);
