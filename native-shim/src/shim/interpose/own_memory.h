/* The memory that the shim adds to a process. A program that locks all its memory has a limit that fits its own, so the
 * shim's stays out of mlockall. Async-signal-safe. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

/* Zeroed, and taking no room until it is used. NULL if there is none. */
void *map_own_memory(size_t bytes);
void unmap_own_memory(void *start, size_t bytes);

enum { NO_FILE = -1 };

/* Puts a file, or blank memory, in the place of such a mapping in one step. */
bool replace_own_memory(void *start, size_t bytes, int file);
/* The program may have called mlockall before the shim came. */
void expect_locked_mappings(void);
