/* What a runtime can tell the wrappers of locks. */
#pragma once
#include "protocol/basics.h"

/* Set by a runtime whose threads take turns at running. For a wait on a condition, made at `pc`, that is a wait for the
 * thread's turn, it gives the count of such waiters, and otherwise NULL. */
extern _Atomic int *(*waiters_for_turn)(uintptr_t pc, uintptr_t condition, uintptr_t mutex, bool is_timed);
