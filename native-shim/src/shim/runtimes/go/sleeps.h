/* time.Sleep runs in virtual time. A goroutine that has missed pauses while it slept sleeps again, which holds up no
 * thread. The time asked for is sampled, and can be sped up. Async-signal-safe. */
#pragma once
#include "points/side_stack.h"

void begin_sleep(const struct registers *at, const struct switched *saved);
/* `return_offset` leads from the stack pointer to the return address of time.Sleep. */
void end_sleep(const struct registers *at, uint32_t return_offset, struct switched *saved);
