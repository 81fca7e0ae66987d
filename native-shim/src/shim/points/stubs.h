/* The few instructions that a patch leads to. They call a hook, do what the patched instruction did, and jump back.
 * Async-signal-safe. */
#pragma once
#include "points/hooks.h"
#include "unwind/frame.h"

/* For the instruction at `address`. Returns the stub's address, or a negative errno value. */
long make_stub(uintptr_t address, const struct patch *patch, const struct probe *probe);
/* Where in the stub the patch must lead. */
static inline size_t entry_of_stub(const struct patch *patch) {
    return patch->flags & PATCH_IS_PACED ? offsetof(struct stub, pacing) : 0;
}
/* Only once the patched code has been unloaded. */
void free_stub(uintptr_t stub);

/* Writes the four bytes that end at `end`, for an instruction that ends at `from`. False if `to` is out of reach. */
bool put_distance(uint8_t *end, uintptr_t from, uintptr_t to);

/* If the frame was interrupted in this stub, it becomes the program's frame at the patched instruction or the next. */
void leave_stub(struct frame *frame, uintptr_t stub, uintptr_t address, const struct patch *patch);
