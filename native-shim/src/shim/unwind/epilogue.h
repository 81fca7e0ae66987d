/* Finds the caller of code that has no unwind rules, by rehearsing its instructions from where it stands to a return.
 * Any way through a function leaves the stack as any other does, so branches are chosen freely, and only what moves
 * the stack pointer or restores a register is carried out, on a copy. Async-signal-safe, and safe on any bytes. */
#pragma once
#include "platform/memory.h"
#include "unwind/frame.h"

/* Each instruction costs one of `*budget`. The return address that it finds follows a call. */
bool rehearse_return(struct reader *stack, struct reader *code, const struct frame *frame, struct frame *caller,
                     int *budget);
