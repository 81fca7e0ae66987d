/* The memory that the shim adds to a process. A program that locks all its memory has a limit that fits its own, so the
 * shim's stays out of mlockall. Async-signal-safe. */
#pragma once
#include <stddef.h>

/* Zeroed, and taking no room until it is used. NULL if there is none. */
void *map_own_memory(size_t bytes);
void unmap_own_memory(void *start, size_t bytes);
