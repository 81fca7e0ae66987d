/* Applies the patches that the driver has found to be safe, for the whole process. */
#pragma once
#include "platform/kernel.h"

/* Starts afresh with the shared memory that is there now. */
void prepare_patches(void);

/* The rest is async-signal-safe. This one catches up with the driver's sites and the loaded libraries. It returns false
 * if that has to wait, as another thread or the loader is at work. */
bool follow_patches(void);
/* For a runtime that follows its own code. The patch must switch stacks. Returns whether it is in place. */
bool patch_for_event(uintptr_t address, const struct patch *patch, uint32_t event, uint32_t return_offset);
/* From now on the executable's code may be running. */
void let_program_run(void);
/* By the site's index. */
bool is_patched(size_t site);

/* Puts the original instructions back, and patches nothing more until the next prepare_patches(). Any thread may call
 * it, at any time and more than once. Stubs, and the jumps to them in padding, stay: a thread may be there. */
void restore_patched_code(void);
